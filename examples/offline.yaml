# The main job with no key, server or Docker. A script stands in for the model; the gate, the
# sandbox and the ledger are the real ones. Its candidates are one wrong, one slow and one fast.
run_name: offline
problem: problems/prefix-sums
budgets: { total_usd: 0 }
coders:
  - { id: script, adapter: scripted, script: offline-candidates.json }
policies: { max_iterations: 3 }
