# The same table from its bare text. Models list the claims, write the checks, work and review.
# For a paper of your own, change the source: a file, a folder, an arXiv id or a URL.
kind: verify
run_name: bernoulli
source: papers/bernoulli/source.md
approve_claims: true
budgets: { total_usd: 10 }
coders:
  - { id: worker, model: anthropic/claude-sonnet-5-5, count: 3, max_output_tokens: 16000 }
reviewers:
  refuter: openai/gpt-6.1-sol
  judge: anthropic/claude-sonnet-5-5
