# A task in GPU MODE's format. It asks for no GPU, so it runs on the CPU.
files:
  - { name: submission.py, source: "@SUBMISSION@" }
  - { name: reference.py, source: reference.py }
  - { name: eval.py, source: eval.py }

lang: py
config: { main: eval.py }

description: |
  Sliding-window maximum. `custom_kernel(data)` gets `(values, width)`: a list of integers, and a
  width from 1 to its length. Return a list of the largest value in each run of `width` neighbours,
  from left to right. Use only Python's standard library.

tests:
  - { size: 1, width: 1, order: random, seed: 11 }
  - { size: 50, width: 50, order: random, seed: 12 }
  - { size: 300, width: 7, order: random, seed: 13 }
  - { size: 300, width: 32, order: falling, seed: 14 }

benchmarks:
  - { size: 2000, width: 64, order: random, seed: 21 }
  - { size: 2000, width: 256, order: random, seed: 22 }
  - { size: 2000, width: 256, order: falling, seed: 23 }

ranking_by: geom
