name: cholesky
description: |
  kernel.cu factors a batch of symmetric positive definite float matrices, A = L L'. Make it as fast
  as you can. call.shape.dims is {batch, n}: 512 x 32, 256 x 48 or 256 x 64. call.input holds each A
  and call.output takes each L, both whole and row-major. L has a positive diagonal, and you must
  write the zeros above it. Each element of A - L L' must be within (2n + 16) 2^-24 sqrt(a_ii a_jj).
  Every batch has nearly singular, badly scaled and tiny matrices in it.

  Only device code is built, for sm_75: harness/kernel.h says how to declare your launches. Each
  call has new input and a cold L2 cache, and every output is checked. The score is the geometric
  mean of the three shapes' median times.
candidate: kernel.cu
visible: [harness]
hidden: [generate, judge]
resources: { gpu: any }
sealed:
  setup: sh setup.sh
  generate: ./generate {input} 512x32 256x48 256x64
  # Machine code for Turing, and PTX that the driver compiles for any later card.
  build: nvcc -std=c++17 -fatbin -arch=sm_75 -o kernel.fatbin kernel.cu
  solve: ./run kernel.fatbin {input} {output}
  judge: ./judge {input} {output}
score: { metric: runtime_us, direction: minimize }
timeout_seconds: 60
