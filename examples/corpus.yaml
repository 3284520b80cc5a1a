# For `pawl compare`. Each question runs in five modes, under the budget in its own run file.
version: 1
questions: [explore.yaml]
