# A task in GPU MODE's format, on the CPU and with no key. The script's candidates: one that assumes
# rising values, and one that keeps a queue of the window's possible maxima.
run_name: window-max
problem: problems/window-max
budgets: { total_usd: 0 }
coders:
  - { id: script, adapter: scripted, script: window-max-candidates.json }
policies: { max_iterations: 2 }
