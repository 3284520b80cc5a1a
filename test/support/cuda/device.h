// As much of CUDA's device language as the example's kernels use, for a host compiler.
// A block's threads share one `static`, and blocks run one at a time.
#pragma once

#include <math.h>

#define __CUDA_ARCH__ 750
#define __global__
#define __device__
#define __shared__ static

struct uint3 {
  unsigned x, y, z;
};

extern uint3 threadIdx, blockIdx, blockDim, gridDim;

void __syncthreads();

// A card's versions of these are approximate, to two units in the last place, so these err too.
inline float rsqrtf(float x) { return 1 / sqrt(double(x)) * (1 + 0x1p-23); }
inline float __fdividef(float x, float y) { return double(x) / y * (1 + 0x1p-23); }
