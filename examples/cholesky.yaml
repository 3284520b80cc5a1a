# Batched Cholesky in CUDA, with no key. It needs nvcc, c++ and an NVIDIA GPU. The script's
# candidates: one that is wrong on badly scaled matrices, one in shared memory, and one in registers.
run_name: cholesky
problem: problems/cholesky
budgets: { total_usd: 0 }
coders:
  - { id: script, adapter: scripted, script: cholesky-candidates.json }
policies: { max_iterations: 3 }
