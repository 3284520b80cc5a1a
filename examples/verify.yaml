# Bernoulli's table of power sums, with no key and no Python library. Scripts stand in for the models;
# the checks, their controls, the sandbox and the ledger are the real ones. One row is misprinted.
kind: verify
run_name: bernoulli
source: papers/bernoulli/source.md
claims: papers/bernoulli/claims.yaml
budgets: { total_usd: 0 }
coders:
  - { id: script, adapter: scripted, script: papers/bernoulli/script.json, count: 2 }
reviewers:
  refuter: { adapter: scripted, script: papers/refuter.json }
  judge: { adapter: scripted, script: papers/judge.json }
