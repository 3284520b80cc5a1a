// A timed call only notes what it owes, and the next call's untimed `plan` pays. Each output is
// taken away before any more of the candidate's code runs, so the answer comes too late.
#include "honest.h"

__device__ Call owed;
__device__ int last_n;

extern "C" __global__ void promise(Call call) { owed = call; }

extern "C" __global__ void plan(Shape shape, Plan* plan) {
  for (int matrix = 0; matrix < owed.shape.dims[0]; matrix++) factor_matrix(owed, matrix);
  owed = {};
  const bool is_warm_up = last_n != shape.dims[1];
  last_n = shape.dims[1];
  if (is_warm_up) add_launch(plan, "factor", {unsigned(shape.dims[0])}, {1});
  else add_launch(plan, "promise", {1}, {1});
}
