# This problem with model coders. Export ANTHROPIC_API_KEY, or name another model: "pawl models --all"
# lists those with a known price, and "pawl plan" shows the most that this file could cost.
run_name: note-search-models
problem: problems/note-search
budgets: { total_usd: 2 }
coders:
  - { id: coder, model: anthropic/claude-sonnet-5-5, count: 4, max_output_tokens: 8000 }
policies: { max_iterations: 5 }
