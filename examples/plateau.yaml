# A plateau, a reset, a challenge and a recovery, with no key. The script finds a grid, loses twice
# with staggered rows and reports a dead end, then challenges that dead end and overturns it.
# A script cannot read its pack, so its challenge only follows the director's reset in time.
run_name: plateau
problem: problems/circles
goal: Beat the square grid.
budgets: { total_usd: 0 }
coders:
  - { id: script, adapter: scripted, script: plateau-script.json }
policies: { round_iterations: 1 }
