// The `solve` of a kernel problem: loads a candidate's device code, and times it on each call.
// It holds the clock, so nothing of the candidate's is linked into it. It judges nothing.
#include <chrono>
#include <cstring>

#include "driver.h"
#include "exchange.h"

namespace {

void check(CUresult result, const char* what) {
  if (result == CUDA_SUCCESS) return;
  const char* name = "an unknown error";
  driver::cuGetErrorName(result, &name);
  fail("%s: %s", what, name);
}

#define CHECK(call) check(call, #call)

// All ones: a NaN in every IEEE format, so that an element left unwritten cannot pass.
constexpr unsigned char kPoison = 0xff;
// The cache does not evict strictly by age, so one pass of its own size would not clear it.
constexpr size_t kFlushMultiple = 4;
// Untimed work that brings an idle card's clocks up.
constexpr int kWarmingFlushes = 300;
// Stands in where the driver reports no memory clock. No card is this fast.
constexpr double kCeilingBytesPerUs = 30e6;

struct Step {
  CUfunction function;
  Launch launch;
};

// Nothing is freed, so no address comes twice.
CUdeviceptr allocate(size_t bytes, unsigned char fill) {
  CUdeviceptr address;
  CHECK(driver::cuMemAlloc(&address, bytes));
  CHECK(driver::cuMemsetD8(address, fill, bytes));
  return address;
}

// The parameters go as a sized buffer. Given a list of pointers, the driver would copy as much of
// this process's stack as the kernel cared to declare.
template <class Parameters>
void start(const Step& step, Parameters parameters) {
  size_t size = sizeof parameters;
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &parameters, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                   CU_LAUNCH_PARAM_END};
  const Extent &grid = step.launch.grid, &block = step.launch.block;
  check(driver::cuLaunchKernel(step.function, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                               step.launch.shared_bytes, nullptr, nullptr, extra),
        step.launch.kernel);
}

class Candidate {
 public:
  explicit Candidate(const char* path) { check(driver::cuModuleLoad(&module_, path), path); }

  std::vector<Step> plan(Shape shape) const {
    struct {
      Shape shape;
      CUdeviceptr plan;
    } parameters{shape, allocate(sizeof(Plan), 0)};
    start(resolve({"plan", {}, {}, 0, 0}), parameters);
    check(driver::cuCtxSynchronize(), "plan");
    Plan plan;
    CHECK(driver::cuMemcpyDtoH(&plan, parameters.plan, sizeof plan));
    if (plan.count < 1 || plan.count > Plan::kCapacity)
      fail("the plan has %u launches, and must have 1 to %u", plan.count, Plan::kCapacity);
    std::vector<Step> steps;
    for (unsigned i = 0; i < plan.count; i++) steps.push_back(resolve(plan.launches[i]));
    return steps;
  }

 private:
  Step resolve(const Launch& launch) const {
    if (!memchr(launch.kernel, 0, sizeof launch.kernel))
      fail("a kernel's name must be under %zu characters", sizeof launch.kernel);
    CUfunction function;
    check(driver::cuModuleGetFunction(&function, module_, launch.kernel), launch.kernel);
    constexpr auto kShared = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
    int allowed_bytes;
    CHECK(driver::cuFuncGetAttribute(&allowed_bytes, kShared, function));
    if (launch.shared_bytes > unsigned(allowed_bytes))
      CHECK(driver::cuFuncSetAttribute(function, kShared, launch.shared_bytes));
    return {function, launch};
  }

  CUmodule module_;
};

class Bench {
 public:
  Bench() {
    CUcontext context;
    CHECK(driver::cuInit(0));
    CHECK(driver::cuDeviceGet(&device_, 0));
    CHECK(driver::cuDevicePrimaryCtxRetain(&context, device_));
    CHECK(driver::cuCtxSetCurrent(context));
    // Lines marked as persisting would outlive a flush. The limit ends with this context.
    if (attribute(CU_DEVICE_ATTRIBUTE_MAX_PERSISTING_L2_CACHE_SIZE) > 0)
      CHECK(driver::cuCtxSetLimit(CU_LIMIT_PERSISTING_L2_CACHE_SIZE, 0));
    CHECK(driver::cuEventCreate(&began_, CU_EVENT_DEFAULT));
    CHECK(driver::cuEventCreate(&ended_, CU_EVENT_DEFAULT));
    flush_bytes_ = kFlushMultiple * attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
    flush_buffer_ = allocate(flush_bytes_, 0);
  }

  Device describe() const {
    // Two transfers a cycle. The rate is in kHz, and the width in bits.
    double peak = 2.0 * attribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) / 1000 *
                  attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) / 8;
    return {peak > 0 ? peak : kCeilingBytesPerUs};
  }

  void warm() const {
    for (int i = 0; i < kWarmingFlushes; i++) flush();
  }

  Timing time(const std::vector<Step>& steps, Call call) const {
    double empty_host_us = run({}, call);
    double host_us = run(steps, call);
    float device_ms;
    CHECK(driver::cuEventElapsedTime(&device_ms, began_, ended_));
    return {device_ms * 1000.0, host_us, empty_host_us};
  }

 private:
  // Returns the host's time, in microseconds, from an idle device to an idle device.
  double run(const std::vector<Step>& steps, Call call) const {
    using Clock = std::chrono::steady_clock;
    CHECK(driver::cuCtxSynchronize());
    auto began = Clock::now();
    // The launches are queued while the flush runs, which keeps the host's delays off the events.
    flush();
    CHECK(driver::cuEventRecord(began_, nullptr));
    for (const Step& step : steps) {
      call.argument = step.launch.argument;
      start(step, call);
    }
    CHECK(driver::cuEventRecord(ended_, nullptr));
    check(driver::cuCtxSynchronize(), "the plan's kernels");
    return std::chrono::duration<double, std::micro>(Clock::now() - began).count();
  }

  void flush() const { CHECK(driver::cuMemsetD8Async(flush_buffer_, 0, flush_bytes_, nullptr)); }

  int attribute(CUdevice_attribute which) const {
    int value;
    CHECK(driver::cuDeviceGetAttribute(&value, which, device_));
    return value;
  }

  CUdevice device_;
  CUevent began_, ended_;
  CUdeviceptr flush_buffer_;
  size_t flush_bytes_;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) fail("usage: run MODULE INPUT OUTPUT");
  File requests(argv[2], "rb"), results(argv[3], "wb");
  const Bench bench;
  const Candidate candidate(argv[1]);
  const Device device = bench.describe();
  results.write(&device, sizeof device);
  bench.warm();

  // An input is read only after the last untimed code of the candidate's has ended, and an output
  // is taken away before any more of it runs.
  while (requests.has_more()) {
    const auto request = requests.read<Request>();
    const auto steps = candidate.plan(request.shape);
    const CUdeviceptr input = allocate(request.input_bytes, kPoison);
    const CUdeviceptr output = allocate(request.output_bytes, kPoison);
    const Bytes question = requests.read(request.input_bytes);
    CHECK(driver::cuMemcpyHtoD(input, question.data(), question.size()));

    const Timing timing = bench.time(steps, {(void*)input, (void*)output, request.shape, 0});

    Bytes answer(request.output_bytes);
    CHECK(driver::cuMemcpyDtoH(answer.data(), output, answer.size()));
    results.write(&timing, sizeof timing);
    results.write(answer.data(), answer.size());
  }
}
