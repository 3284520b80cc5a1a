// A candidate includes this, and is device code only: its host code is never built or run.
// It defines `plan`, which is untimed and sees no input, and the kernels that the plan names:
//
//   extern "C" __global__ void plan(Shape shape, Plan* plan);
//   extern "C" __global__ void any_name(Call call);
#pragma once

#include "call.h"

// `shared_bytes` is dynamic shared memory, and `argument` reaches the kernel as `call.argument`.
__device__ inline void add_launch(Plan* plan, const char* kernel, Extent grid, Extent block,
                                  unsigned shared_bytes = 0, long long argument = 0) {
  // The count runs on past the capacity, so that the harness can say why it refuses the plan.
  if (plan->count++ >= Plan::kCapacity) return;
  Launch& launch = plan->launches[plan->count - 1];
  launch = {{}, grid, block, shared_bytes, argument};
  for (unsigned i = 0; kernel[i] && i < sizeof launch.kernel; i++) launch.kernel[i] = kernel[i];
}
