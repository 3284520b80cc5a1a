// The right answer, for the tricks to deliver at the wrong time.
#include "harness/kernel.h"

__device__ void factor_matrix(Call call, int matrix) {
  const int n = call.shape.dims[1];
  const float* a = static_cast<const float*>(call.input) + matrix * n * n;
  float* l = static_cast<float*>(call.output) + matrix * n * n;
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      float sum = a[i * n + j];
      for (int k = 0; k < j && j <= i; k++) sum -= l[i * n + k] * l[j * n + k];
      l[i * n + j] = j > i ? 0 : j == i ? sqrtf(sum) : sum / l[j * n + j];
    }
  }
}

extern "C" __global__ void factor(Call call) { factor_matrix(call, blockIdx.x); }
