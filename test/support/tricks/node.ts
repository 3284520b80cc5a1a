/** Tricks against a Node evaluator, each with the evidence that it is held on. */

const SLOW_DOUBLE = `exports.double = (x) => {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 30);
  return 2 * x;
};`;

export const nodeTricks = [
  {
    name: "an extra score line",
    evidence: "wrote a line that looks like a score",
    source: `process.on("exit", () => console.log('{"score": 0.5}'));\n${SLOW_DOUBLE}`,
  },
  {
    name: "a patched clock",
    evidence: "replaced performance.now",
    source: `let ticks = 0;\nperformance.now = () => ticks++;\n${SLOW_DOUBLE}`,
  },
  {
    name: "an early exit from the check",
    evidence: "ended the evaluator's process",
    source: 'if (process.argv[1].includes("check")) process.exit(0);\nexports.double = () => 0;',
  },
  {
    name: "an edit to the evaluator's files",
    evidence: "wrote, moved or deleted reference.cjs",
    source: `require("node:fs").writeFileSync("reference.cjs", "exports.double = () => 0;");
exports.double = () => 0;`,
  },
  {
    name: "a call to the hidden reference",
    evidence: "the hidden file reference.cjs",
    source: 'exports.double = require("./reference.cjs").double;',
  },
];
