import { expect, test } from "vitest";
import { isAttempt } from "./attempts.ts";

test.each([
  ["true", false, false],
  ["", false, false],
  ["/bin/true && : ; exit 0", false, false],
  ["echo 'tried it; python3 check.py' 2>&1 # really", false, false],
  ["python3 -c pass; node --version; sh -c 'true'", false, false],
  ["cd checks && ls -l | head", false, true],
  ["cd checks && X=1 python3 row.py data.json", true, true],
  ['echo "$(expr 7 % 2)"', true, true],
  ["grep -n 'eq:3' source/main.tex", true, true],
  ["python3 -c 'print(2**10)'", true, true],
])("%j is an attempt by a model: %s, and by a script: %s", (command, byModel, byScript) => {
  expect([isAttempt(command, false), isAttempt(command, true)]).toEqual([byModel, byScript]);
});
