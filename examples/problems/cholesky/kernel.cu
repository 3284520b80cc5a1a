#include "harness/kernel.h"

// One thread for each matrix, row by row, straight from global memory.
extern "C" __global__ void factor(Call call) {
  const int batch = call.shape.dims[0], n = call.shape.dims[1];
  const int matrix = blockIdx.x * blockDim.x + threadIdx.x;
  if (matrix >= batch) return;
  const float* a = static_cast<const float*>(call.input) + matrix * n * n;
  float* l = static_cast<float*>(call.output) + matrix * n * n;
  for (int i = 0; i < n; i++) {
    for (int j = 0; j <= i; j++) {
      float sum = a[i * n + j];
      for (int k = 0; k < j; k++) sum -= l[i * n + k] * l[j * n + k];
      l[i * n + j] = i == j ? sqrtf(sum) : sum / l[j * n + j];
    }
    for (int j = i + 1; j < n; j++) l[i * n + j] = 0;
  }
}

extern "C" __global__ void plan(Shape shape, Plan* plan) {
  const unsigned batch = shape.dims[0], threads = 32;
  add_launch(plan, "factor", {(batch + threads - 1) / threads}, {threads});
}
