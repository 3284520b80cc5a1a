# Rival designs, with no key. Scripts stand in for the branches and the reviewers; the validator, the
# falsifiers, the aggregator and the ledger are the real ones. One design invents a quotation.
kind: explore
run_name: power-sums
question: How should the service compute sums of powers exactly, for n up to 10^18?
notes: notes
source_node: power-sum-latency
promote: { copy: true }   # into a copy in the run's directory, and not into the notes themselves
budgets: { total_usd: 0, wall_seconds: 600, max_candidates: 4 }
coders:
  - { id: script, adapter: scripted, script: designs/branches.json, count: 3 }
reviewers:
  all: { adapter: scripted, script: designs/reviews.json }
