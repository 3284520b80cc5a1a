# The problem of common-subsequence.yaml with four model coders. Put in your vendor's Chat
# Completions URL, model and prices, and export the key.
run_name: common-subsequence-models
problem: problems/common-subsequence
providers:
  local: { api: chat, base_url: "http://127.0.0.1:8000/v1", api_key_env: LOCAL_KEY }
prices:
  local/coder: { input: 2, output: 10 } # USD per million tokens
budgets: { total_usd: 2 }
coders:
  - { id: coder, model: local/coder, count: 4, max_output_tokens: 8000 }
policies: { max_iterations: 5 }
