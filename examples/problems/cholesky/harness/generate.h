// The part of `generate` that every kernel problem shares: the calls, and their secrecy.
#pragma once

#include <random>

#include "exchange.h"

using Random = std::mt19937_64;

// Writes one warm-up call and `timed_count` timed ones. `make(Random&)` returns an input's vector.
//
// Each call is seeded afresh by the system, not from Pawl's {seed}. A GPU can search 31 bits during
// the warm-up, and would then know every later input.
template <class Make>
void write_calls(File& file, Shape shape, int timed_count, size_t output_bytes, Make make) {
  std::random_device entropy("/dev/urandom");
  for (int call = 0; call <= timed_count; call++) {
    std::seed_seq seed{entropy(), entropy(), entropy(), entropy()};
    Random random(seed);
    const auto input = make(random);
    const Request request{shape, call > 0, input.size() * sizeof input[0], output_bytes};
    file.write(&request, sizeof request);
    file.write(input.data(), request.input_bytes);
  }
}
