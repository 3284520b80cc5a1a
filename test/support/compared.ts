/** Problems whose score is a number that the candidate states, so that a duel is quick and any candidate can be made to win. */
import { folder } from "./project.ts";

const RUNNERS = {
  py: ["python3", (body) => `import lib\n${body}\nprint('{"score": %d}' % lib.COST)\n`],
  cjs: [
    "node",
    (body) =>
      `const lib = require("./lib.cjs");\n${body}\nconsole.log(JSON.stringify({ score: lib.COST }));\n`,
  ],
  mts: [
    "node",
    (body) =>
      `import * as lib from "./lib.mts";\n${body}\nconsole.log(JSON.stringify({ score: lib.COST }));\n`,
  ],
};

/** `uses` is what the benchmark does with `lib`. It is the check too. */
export function compared(ending, { baseline, uses, script, problem = {}, run = {}, files = {} }) {
  const [program, wrap] = RUNNERS[ending];
  const command = `${program} bench.${ending}`;
  return folder({
    "problem/problem.yaml": {
      name: "lib",
      candidate: `lib.${ending}`,
      entrypoints: { correctness: command, benchmark: command },
      score: { metric: "cycles", direction: "minimize" },
      correctness: { seeds: [] },
      ...problem,
    },
    [`problem/lib.${ending}`]: baseline,
    [`problem/bench.${ending}`]: wrap(uses),
    "script.json": JSON.stringify(script),
    "run.yaml": {
      problem: "problem",
      coders: [{ id: "c", adapter: "scripted", script: "script.json" }],
      policies: { max_iterations: script.length },
      ...run,
    },
    ...files,
  });
}
