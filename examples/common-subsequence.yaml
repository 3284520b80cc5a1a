# A C routine, sealed and timed from outside, with no key. It needs cc. The script's candidates: one
# that is wrong, one that states a time and leaves early, a faster one, and a much faster one.
run_name: common-subsequence
problem: problems/common-subsequence
budgets: { total_usd: 0 }
coders:
  - { id: script, adapter: scripted, script: common-subsequence-candidates.json }
policies: { max_iterations: 4 }
