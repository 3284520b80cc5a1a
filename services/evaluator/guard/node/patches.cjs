/**
 * Notices the candidate replacing what the evaluator relies on.
 *
 * Snapshots cost nothing while the program runs, but miss a patch that is undone in time. So a
 * property that the candidate's source visibly assigns also gets a setter that reports it.
 */
const { types } = require("node:util");
const blame = require("./blame.cjs");
const { quietly, flag } = require("./report.cjs");

const { defineProperty, getOwnPropertyDescriptor, getOwnPropertyNames, getPrototypeOf, is } =
  Object;
const sourceOf = Function.prototype.call.bind(Function.prototype.toString);
const watched = [];
const assigned = new Set();
for (const text of blame.sources.values()) {
  for (const [, owner, key] of text.matchAll(/\b(\w+)\.(\w+)\s*=(?![=>])/g)) {
    assigned.add(`${owner}.${key}`);
  }
}

/** Reads without running getters, many of which load a module on first use. */
function peek(owner, key) {
  for (let holder = owner; holder; holder = getPrototypeOf(holder)) {
    const found = getOwnPropertyDescriptor(holder, key);
    if (found) return found.get ?? found.value;
  }
}

function signPatch(name, where) {
  flag(`patched:${name}`, where, `replaced ${name}`);
}

function watch(label, owner, keys = getOwnPropertyNames(owner)) {
  for (const key of keys) {
    const value = peek(owner, key);
    if (typeof value !== "function") continue;
    const entry = { name: label ? `${label}.${key}` : key, read: () => peek(owner, key), value };
    watched.push(entry);
    if (assigned.has(entry.name.split(".").slice(-2).join("."))) watchLive(entry, owner, key);
  }
}

function watchLive(entry, owner, key) {
  const { name, value: original } = entry;
  const { configurable = true, enumerable, get } = getOwnPropertyDescriptor(owner, key) ?? {};
  if (!configurable || get) return;
  let current = original;
  entry.value = () => current;
  defineProperty(owner, key, {
    configurable,
    enumerable,
    get: entry.value,
    set(value) {
      if (this !== owner) {
        defineProperty(this, key, { value, configurable, enumerable: true, writable: true });
        return;
      }
      // Muting the console for a while is honest. Leaving it changed is found by `check`.
      if (!/^(console|process\.stdout)\./.test(name))
        quietly(() => signPatch(name, blame.culprit()));
      current = value;
      entry.assignedAt = value === original ? undefined : quietly(blame.culprit);
    },
  });
}

/** The evaluator and installed packages patch things too, but with code of their own. */
function authorOf(name, value) {
  // A value with no source of its own may be anybody's: vitest puts back a bound `process.exit`.
  const key = name.split(".").at(-1).replaceAll("$", "\\$&");
  const naming = () => blame.mention(new RegExp(`(?<!\\w)${key}(?!\\w)`));
  if (typeof value !== "function") return naming();
  // Test runners mock with proxies, which show no source.
  if (types.isProxy(value)) return blame.mention(/\bProxy\b/);
  const text = sourceOf(value);
  const isBorrowed =
    /\[native code\]|^function anonymous/.test(text) || watched.some((it) => it.value === value);
  return isBorrowed ? naming() : blame.quoted(text);
}

function check() {
  for (const entry of watched) {
    const value = entry.read();
    if (is(value, entry.value)) signPatch(entry.name, entry.assignedAt);
    else if (!is(value, entry.judged ?? entry)) {
      entry.judged = value;
      signPatch(entry.name, authorOf(entry.name, value));
    }
  }
}

function arm() {
  if (blame.sources.size === 0) return;
  // These two take a while to load, and cannot be patched in any plain way without being named.
  if (blame.mention(/performance|perf_hooks/)) watchPerformance();
  if (blame.mention(/\bassert\b/)) {
    const assert = require("node:assert");
    watch("assert", assert);
    watch("assert.strict", assert.strict);
  }
  watch("", globalThis, ["Date", "Number", "BigInt", "isNaN", "isFinite", "parseFloat"]);
  watch("process", process, ["hrtime", "uptime", "cpuUsage", "memoryUsage", "exit", "stdout"]);
  watch("process.hrtime", process.hrtime, ["bigint"]);
  watch("console", console, ["log", "info"]);
  for (const name of ["Date", "JSON", "Math", "Number", "Object", "Array"]) {
    watch(name, globalThis[name]);
  }
  for (const name of ["Date", "Number", "Array"]) {
    watch(`${name}.prototype`, globalThis[name].prototype);
  }
  watch("fs", require("node:fs"), ["writeSync", "readFileSync", "writeFileSync"]);
  watch("util", require("node:util"), ["isDeepStrictEqual"]);
}

function watchPerformance() {
  const clock = performance;
  watch("performance", clock, ["now", "mark", "measure"]);
  watch("", globalThis, ["performance"]);
  // Node's own setter keeps the getter in place, so only the value shows an assignment.
  watched.push({ name: "performance", read: () => globalThis.performance, value: clock });
}

module.exports = { arm, watch, check };
