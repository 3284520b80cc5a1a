/** Appends to the report, and runs the guard's own code so that it cannot disturb the program. */
const { closeSync, openSync, writeSync } = require("node:fs");
const { HOME } = require("./blame.cjs");

const MOST_SIGNALS = 100;
const { apply } = Reflect;
const signals = new Map();
let isBusy = false;

/** Fails open, and keeps the guard from watching itself. */
function quietly(action, ...args) {
  if (isBusy) return undefined;
  isBusy = true;
  try {
    return apply(action, undefined, args);
  } catch {
    return undefined;
  } finally {
    isBusy = false;
  }
}

function append(...fields) {
  const descriptor = openSync(`${HOME}/report`, "a");
  writeSync(descriptor, `\n${fields.map((field) => field.replace(/\s/g, " ")).join("\t")}\n`);
  closeSync(descriptor);
}

/** Does nothing without a `where`, which is how blame says that it was not the candidate. */
function flag(key, where, deed) {
  if (!where || signals.has(key) || signals.size >= MOST_SIGNALS) return;
  signals.set(key, `The candidate (${where}) ${deed}.`);
  append("signal", key, signals.get(key));
}

/** Deleting the report is noted before it happens, so the note has to be made again. */
function repeat() {
  for (const [key, evidence] of signals) append("signal", key, evidence);
}

/**
 * Shows `watch` each call's arguments. If it returns a function, that runs after the call.
 * A proxy keeps the original's name, length and properties.
 */
function spy(owner, name, watch) {
  if (typeof owner[name] !== "function") return;
  const value = new Proxy(owner[name], {
    apply(original, self, args) {
      const after = quietly(watch, ...args);
      try {
        return apply(original, self, args);
      } finally {
        if (typeof after === "function") quietly(after);
      }
    },
  });
  Object.defineProperty(owner, name, { value, writable: true, configurable: true });
}

module.exports = { quietly, append, flag, repeat, spy };
