# A sealed problem, judged in exact arithmetic, with no key. The script's candidates: one that
# overlaps by 1e-12, one that states a false score, a better grid, and an optimised packing.
run_name: circles
problem: problems/circles
budgets: { total_usd: 0 }
coders:
  - { id: script, adapter: scripted, script: circles-candidates.json }
policies: { max_iterations: 4 }
