# A Node repository with a dependency, with no key. Its setup needs the npm registry once. The
# script's candidates: one that is wrong, one that deletes a protected test, one that takes too much
# memory, a faster scan, and an inverted index made of two edits and a new file.
run_name: note-search
problem: problems/note-search
budgets: { total_usd: 0 }
coders:
  - { id: script, adapter: scripted, script: note-search-candidates.json }
policies: { max_iterations: 5 }
