// What passes between the harness and a candidate's device code.
#pragma once

// A call's sizes. The problem says what each one means.
struct Shape {
  int dims[4];
};

// The one parameter of every kernel in a plan.
struct Call {
  const void* input;
  void* output;
  Shape shape;
  long long argument;
};

struct Extent {
  unsigned x = 1, y = 1, z = 1;
};

struct Launch {
  char kernel[64];
  Extent grid, block;
  unsigned shared_bytes;
  long long argument;
};

// The launches that make up one call, which run in order on one stream.
struct Plan {
  static constexpr unsigned kCapacity = 64;
  unsigned count;
  Launch launches[kCapacity];
};
