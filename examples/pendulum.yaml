# A short physics note, with an approximation, a simulation, a measured value and a dimensional error.
# Scripts stand in for the models, so it needs no key. Pawl's checker installs itself on its first use.
kind: verify
source: papers/pendulum/note.tex
claims: papers/pendulum/claims.yaml
budgets: { total_usd: 0 }
coders:
  - { id: script, adapter: scripted, script: papers/pendulum/script.json }
reviewers:
  refuter: { adapter: scripted, script: papers/refuter.json }
  judge: { adapter: scripted, script: papers/judge.json }
