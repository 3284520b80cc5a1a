/** Notices the candidate ending a process that is not its own, or turning a failure into exit 0. */
const blame = require("./blame.cjs");
const patches = require("./patches.cjs");
const { repeat, flag, spy } = require("./report.cjs");

const FAILURES = ["uncaughtException", "unhandledRejection"];
/** For each of the process's events, where the candidate added a listener. */
const listeners = new Map();
let swallowedAt;
let wasExitCalled = false;

function isCandidatesOwn() {
  if (blame.parent || !require("node:worker_threads").isMainThread) return true;
  try {
    return blame.candidate.has(blame.relative(require.resolve(process.argv[1])));
  } catch {
    return false;
  }
}

function signExit(where, deed) {
  if (where && !isCandidatesOwn()) flag("exit", where, deed);
}

function onExit() {
  wasExitCalled = true;
  signExit(blame.culprit(), "ended the evaluator's process");
  patches.check();
  repeat();
}

function onListener(event) {
  if (![...FAILURES, "exit", "beforeExit"].includes(event)) return;
  const where = blame.culprit();
  if (where) listeners.set(event, where);
}

function onEmit(event, value) {
  if (event === "newListener") return onListener(value);
  if (event === "uncaughtExceptionMonitor") swallowedAt ??= listeners.get("uncaughtException");
  if (event === "unhandledRejection") swallowedAt ??= listeners.get(event);
  if (event === "exit" || event === "beforeExit") patches.check();
  const where = listeners.get(event);
  const codeBefore = process.exitCode;
  blame.state.fallback = where;
  return () => {
    blame.state.fallback = undefined;
    if (codeBefore && !process.exitCode) signExit(where, "forced the exit code to 0");
    if (event === "exit") finish();
  };
}

function finish() {
  if (!process.exitCode) signExit(swallowedAt, "swallowed an uncaught failure");
  // Node lets nobody watch this property, so the source has to say who set it.
  if (process.exitCode === 0 && !wasExitCalled) {
    signExit(blame.mention(/\bprocess\.exitCode\s*=\s*0\b/), "forced the exit code to 0");
  }
  patches.check();
  repeat();
}

function arm() {
  for (const name of ["exit", "reallyExit", "execve"]) spy(process, name, onExit);
  spy(process, "setUncaughtExceptionCaptureCallback", () => onListener("uncaughtException"));
  spy(process, "emit", onEmit);
}

module.exports = { arm };
