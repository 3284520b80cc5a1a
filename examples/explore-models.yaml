# The same question, with models as branches and reviewers.
kind: explore
run_name: power-sums
question: How should the service compute sums of powers exactly, for n up to 10^18?
notes: notes
source_node: power-sum-latency
promote: { copy: true }   # leave this out to have an approved design written into your own notes
budgets: { total_usd: 15, wall_seconds: 7200 }
coders:
  - { id: branch, model: anthropic/claude-sonnet-5-5, count: 3 }
reviewers:
  all: anthropic/claude-sonnet-5-5
  adversarial: openai/gpt-6.1-sol
