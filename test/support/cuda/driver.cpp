// A stand-in for libcuda, under which the harness's own binary runs on the CPU. In place of a
// fatbin it loads `<fatbin>.so`: the same source, built against device.h. It prints its calls.
#include <cuda.h>
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstring>
#include <string>

#include "grid.h"
#include "harness/call.h"

struct CUevent_st {
  std::chrono::steady_clock::time_point at;
};

struct CUfunc_st {
  std::string name;
  void* address;
};

template <class... Values>
static CUresult trace(const char* format, Values... values) {
  printf(format, values...);
  putchar('\n');
  return CUDA_SUCCESS;
}

template <class Value>
static CUresult give(Value* place, std::type_identity_t<Value> value) {
  *place = value;
  return CUDA_SUCCESS;
}

CUresult cuInit(unsigned) { return CUDA_SUCCESS; }
CUresult cuDeviceGet(CUdevice* device, int) { return give(device, 0); }
CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice) { return give(context, nullptr); }
CUresult cuCtxSetCurrent(CUcontext) { return CUDA_SUCCESS; }
CUresult cuCtxSynchronize() { return trace("synchronize"); }

CUresult cuGetErrorName(CUresult error, const char** name) {
  const bool is_absent = error == CUDA_ERROR_NOT_FOUND;
  return give(name, is_absent ? "CUDA_ERROR_NOT_FOUND" : "CUDA_ERROR_INVALID_VALUE");
}

CUresult cuCtxSetLimit(CUlimit limit, size_t bytes) {
  if (limit != CU_LIMIT_PERSISTING_L2_CACHE_SIZE) return CUDA_ERROR_INVALID_VALUE;
  return trace("persisting %zu", bytes);
}

// A card with 1 KiB of L2, and a bus that moves 100 GB/s.
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice) {
  switch (which) {
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: return give(value, 1024);
    case CU_DEVICE_ATTRIBUTE_MAX_PERSISTING_L2_CACHE_SIZE: return give(value, 512);
    case CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE: return give(value, 3'125'000);
    case CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH: return give(value, 128);
    default: return CUDA_ERROR_INVALID_VALUE;
  }
}

// An allocation ends at a page that cannot be touched, so that running past it is a crash.
CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  const size_t page = getpagesize(), span = (bytes + page - 1) / page * page;
  char* start = (char*)mmap(nullptr, span + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED || mprotect(start, span, PROT_READ | PROT_WRITE) != 0)
    return CUDA_ERROR_INVALID_VALUE;
  return give(address, CUdeviceptr(start + span - bytes));
}

CUresult cuMemsetD8(CUdeviceptr address, unsigned char value, size_t bytes) {
  memset((void*)address, value, bytes);
  return CUDA_SUCCESS;
}

CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, size_t bytes, CUstream) {
  cuMemsetD8(address, value, bytes);
  return trace("flush %zu", bytes);
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t bytes) {
  memcpy((void*)to, from, bytes);
  return trace("upload %#llx", to);
}

CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t bytes) {
  memcpy(to, (void*)from, bytes);
  return trace("download %#llx", from);
}

CUresult cuEventCreate(CUevent* event, unsigned) { return give(event, new CUevent_st); }

CUresult cuEventRecord(CUevent event, CUstream) {
  event->at = std::chrono::steady_clock::now();
  return trace("event");
}

CUresult cuEventElapsedTime(float* ms, CUevent began, CUevent ended) {
  return give(ms, std::chrono::duration<float, std::milli>(ended->at - began->at).count());
}

CUresult cuModuleLoad(CUmodule* module, const char* path) {
  *module = (CUmodule)dlopen(("./" + std::string(path) + ".so").c_str(), RTLD_NOW);
  return *module ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  void* address = dlsym(module, name);
  return address ? give(function, new CUfunc_st{name, address}) : CUDA_ERROR_NOT_FOUND;
}

// There is no dynamic shared memory here.
CUresult cuFuncGetAttribute(int* value, CUfunction_attribute, CUfunction) { return give(value, 0); }
CUresult cuFuncSetAttribute(CUfunction, CUfunction_attribute, int) {
  return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuLaunchKernel(CUfunction function, unsigned gx, unsigned gy, unsigned gz, unsigned bx,
                        unsigned by, unsigned bz, unsigned, CUstream, void**, void** extra) {
  const uint3 grid{gx, gy, gz}, block{bx, by, bz};
  if (volume(grid) == 0 || volume(block) == 0 || volume(block) > 1024)
    return CUDA_ERROR_INVALID_VALUE;
  run_grid(grid, block, [&] {
    if (function->name != "plan") return ((void (*)(Call))function->address)(*(Call*)extra[1]);
    const auto [shape, plan] = *(std::pair<Shape, Plan*>*)extra[1];
    ((void (*)(Shape, Plan*))function->address)(shape, plan);
  });
  return trace("launch %s", function->name.c_str());
}
