# This problem with model coders. Export ANTHROPIC_API_KEY, or name another model: "pawl models --all"
# lists those with a known price, and "pawl plan" shows the most that this file could cost.
run_name: models
problem: problems/prefix-sums
budgets: { total_usd: 1 }
coders:
  - { id: coder, model: anthropic/claude-sonnet-5-5, count: 4, max_output_tokens: 4000 }
policies: { max_iterations: 3 }
