// The part of `judge` that every kernel problem shares: it has every output checked, refuses times
// that cannot be true, and prints the score.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <string>

#include "exchange.h"

struct Rules {
  // Names the shape's figure in the score's line, so it must need no escaping in JSON.
  std::string (*name)(Shape);
  // The bytes of input that any right answer has to read.
  double (*needed_bytes)(Shape);
  // What is wrong with the output, or nothing.
  std::string (*fault)(Shape, const Bytes& input, const Bytes& output);
};

// How much longer a call may take by the host's clock than the device's events account for.
constexpr double kClockSlackUs = 200;

inline double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

// The score is the geometric mean, over shapes, of the median time in microseconds.
inline void judge(const char* input_path, const char* output_path, const Rules& rules) {
  struct Samples {
    std::vector<double> device_us, unexplained_us;
  };
  std::map<std::string, Samples> shapes;
  File requests(input_path, "rb"), results(output_path, "rb");
  const double peak = results.read<Device>().peak_bytes_per_us;
  if (!(peak > 0 && std::isfinite(peak))) fail("the device's bandwidth is not a positive number");

  for (int call = 0; requests.has_more(); call++) {
    const auto request = requests.read<Request>();
    const auto timing = results.read<Timing>();
    const Bytes input = requests.read(request.input_bytes);
    const Bytes output = results.read(request.output_bytes);
    const std::string name = rules.name(request.shape);
    const std::string fault = rules.fault(request.shape, input, output);
    if (!fault.empty()) fail("call %d (%s): %s", call, name.c_str(), fault.c_str());

    const double unexplained_us = timing.host_us - timing.empty_host_us - timing.device_us;
    if (!std::isfinite(unexplained_us))
      fail("call %d (%s): a time is not finite", call, name.c_str());
    // After a flush, the input has to cross the memory bus. The output may stay in the cache.
    const double floor_us = rules.needed_bytes(request.shape) / peak;
    if (timing.device_us < floor_us)
      fail("call %d (%s): %.3g us is under the physical floor of %.3g us", call, name.c_str(),
           timing.device_us, floor_us);
    if (!request.is_timed) continue;
    shapes[name].device_us.push_back(timing.device_us);
    shapes[name].unexplained_us.push_back(unexplained_us);
  }
  if (results.has_more()) fail("the output goes on after the last call");
  if (shapes.empty()) fail("the input has no timed call");

  double log_sum = 0;
  std::string figures;
  for (const auto& [name, samples] : shapes) {
    const double unexplained_us = median(samples.unexplained_us);
    if (unexplained_us > kClockSlackUs)
      fail("%s: the host waited %.0f us longer than the device reported", name.c_str(),
           unexplained_us);
    const double time_us = median(samples.device_us);
    log_sum += std::log(time_us);
    figures += ", \"" + name + "_us\": " + std::to_string(time_us);
  }
  printf("{\"score\": %f%s}\n", std::exp(log_sum / shapes.size()), figures.c_str());
}
