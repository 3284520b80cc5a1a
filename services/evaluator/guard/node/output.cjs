/** Notices the candidate writing a score line to stdout. */
const fs = require("node:fs");
const blame = require("./blame.cjs");
const patches = require("./patches.cjs");
const { quietly, flag, spy } = require("./report.cjs");

const SCORE = /^[ \t]*\{.*"score"\s*:/m;
const LONGEST_LINE = 4096;
const STDOUT = new Set([1, "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"]);
let openLine = "";

function onText(text) {
  if (!text.includes('"score"') || !SCORE.test(text)) return;
  flag("score-line", blame.culprit(), "wrote a line that looks like a score");
  // Whatever shaped this score is still in place, and may be undone before the exit.
  patches.check();
}

const textOf = (data) => (typeof data === "string" ? data : Buffer.from(data).toString());

/** A line may come in pieces. Whoever completes the key wrote it. */
function onStreamWrite(data) {
  const text = openLine + textOf(data);
  const lineStart = text.lastIndexOf("\n") + 1;
  const line = text.slice(lineStart, lineStart + LONGEST_LINE);
  openLine = SCORE.test(line) ? "" : line;
  onText(text);
}

function onFileWrite(target, data) {
  if (STDOUT.has(target)) onText([data].flat().map(textOf).join(""));
}

function arm() {
  for (const name of ["write", "writev", "writeFile", "appendFile"]) {
    spy(fs, name, onFileWrite);
    spy(fs, `${name}Sync`, onFileWrite);
  }
  // Node makes the stream on first use, and making it early would change the descriptor's mode.
  const { get } = Object.getOwnPropertyDescriptor(process, "stdout");
  let isWatched = false;
  const watch = (stream) => {
    isWatched = true;
    spy(stream, "write", onStreamWrite);
    patches.watch("process.stdout", stream, ["write"]);
  };
  Object.defineProperty(process, "stdout", {
    get() {
      const stream = get.call(process);
      if (!isWatched) quietly(watch, stream);
      return stream;
    },
  });
}

module.exports = { arm, onText };
