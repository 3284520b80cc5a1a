/**
 * Makes the calls in plan.json, and writes a line for each: the time of the call, the time of the same call
 * again, and its answer. If the process dies, the first call with no line is the cause.
 */
const { openSync, readFileSync, writeFileSync, writeSync } = require("node:fs");
const Module = require("node:module");
const { resolve } = require("node:path");
const { pathToFileURL } = require("node:url");
const { types } = require("node:util");
const { Script } = require("node:vm");
const { refuseEffects } = require("./effects.cjs");
const { startTracing } = require("./trace.cjs");
const { decode, describe, isPlain } = require("./values.cjs");

const home = process.env.PAWL_COMPARER;
const plan = JSON.parse(readFileSync(`${home}/plan.json`, "utf8"));
/** The engine throws these by itself when code meets an input that nobody thought of. */
const ACCIDENT =
  /^(Cannot (read|set|convert|destructure|mix|use|access)|Invalid (array|string|typed array|count|code point)|Maximum (call stack|BigInt)|Reduce of empty|Array buffer allocation|Assignment to)|is not (a function|iterable|defined|a constructor)|cannot be converted to a BigInt/;
const REPEATED_MS = 20;
const now = performance.now.bind(performance);
const modules = new Map();
const state = { isCalling: false };

async function loadModules() {
  if (plan.roots.some(({ file }) => /\.m?ts$/.test(file)))
    Module.register(pathToFileURL(`${__dirname}/typescript.cjs`));
  for (const { file } of plan.roots) {
    const loaded = await import(pathToFileURL(file)).catch((error) => ({
      [Symbol.for("error")]: error,
    }));
    modules.set(file, require.cache[resolve(file)]?.exports ?? loaded);
  }
}

/** A function that makes the call, and the arguments that it will pass. */
function prepare(call, given) {
  const args = call.args.map((value) => decode(value, make));
  const root =
    call.form === "method" ? (call.self ? decode(call.self, make) : given) : modules.get(call.file);
  if (root?.[Symbol.for("error")])
    throw new TypeError(`Cannot use the module: ${root[Symbol.for("error")]}`);
  const [holder, target] = call.name
    .split(".")
    .filter(Boolean)
    .reduce(([, value], key) => [value, value[key]], [undefined, root]);
  return {
    args,
    perform: () => (call.form === "new" ? new target(...args) : target.apply(holder, args)),
  };
}

function make([first, ...later]) {
  const made = prepare(first).perform();
  for (const call of later) {
    try {
      prepare(call, made).perform();
    } catch {
      // A test may have expected this, and gone on.
    }
  }
  return made;
}

function describeError(error) {
  const names = [];
  for (let kind = Object.getPrototypeOf(Object(error)); kind; kind = Object.getPrototypeOf(kind))
    names.push(kind.constructor?.name ?? "");
  const message = String(error?.message ?? error).slice(0, 300);
  const isAccident =
    ACCIDENT.test(message) || /^ERR_(INVALID_ARG|OUT_OF_RANGE|ASSERTION)/.test(error?.code);
  // A crash does not pass for the error that the project used to throw, though both may be TypeErrors.
  return { types: isAccident ? [`an accidental ${names[0]}`] : names, message, isAccident };
}

function answer(call, times) {
  const { args, perform } = prepare(call);
  const describeArguments = () => describe(args.map((arg) => (isContainer(arg) ? arg : undefined)));
  const before = JSON.stringify(describeArguments());
  const began = now();
  const result = perform();
  times[0] = now() - began;
  const finish = (value) => {
    const [described, after] = [describe(value), describeArguments()];
    return { result: described, changed: JSON.stringify(after) === before ? undefined : after };
  };
  if (types.isPromise(result)) return result.then(finish);
  const found = { ...finish(result), printed: state.printed || undefined };
  if (!isContainer(result) || Object.isFrozen(result)) return found;
  if (args.includes(result)) return { ...found, shares: "argument" };
  const isShared = times[0] < REPEATED_MS && prepare(call).perform() === result;
  return isShared ? { ...found, shares: "earlier result" } : found;
}

/** An object of a class keeps its workings to itself. */
function isContainer(value) {
  if (typeof value !== "object" || value === null) return false;
  return (
    Array.isArray(value) ||
    isPlain(value) ||
    types.isTypedArray(value) ||
    types.isMap(value) ||
    types.isSet(value)
  );
}

function timeTwice(call, times) {
  const { perform } = prepare(call);
  for (const index of [0, 1]) {
    const began = now();
    const result = perform();
    for (let count = 0; types.isGeneratorObject(result) && count < 1e6 && !result.next().done; )
      count++;
    times[index] = now() - began;
  }
  return {};
}

const runner = new Script("globalThis[Symbol.for('pawl')]()");

async function within(limitMs, act) {
  Object.assign(state, { isCalling: true, printed: "", isRandom: undefined, lacking: undefined });
  globalThis[Symbol.for("pawl")] = act;
  let found;
  let timer;
  try {
    found = runner.runInThisContext({ timeout: Math.ceil(limitMs), displayErrors: false });
    if (types.isPromise(found)) {
      const late = new Promise((done) => {
        timer = setTimeout(done, limitMs, { lacking: "timeout" });
      });
      found = await Promise.race([found, late]);
    }
  } catch (error) {
    found =
      error?.code === "ERR_SCRIPT_EXECUTION_TIMEOUT"
        ? { lacking: "timeout" }
        : { error: describeError(error) };
  }
  clearTimeout(timer);
  state.isCalling = false;
  const { lacking = found.lacking, isRandom, printed } = state;
  return lacking ? { lacking } : { printed: printed || undefined, ...found, isRandom };
}

function watchProcess() {
  for (const stream of [process.stdout, process.stderr])
    stream.write = (text) => {
      state.printed = `${state.printed}${text}`.slice(0, 10_000);
      return true;
    };
  const { random } = Math;
  Math.random = () => {
    state.isRandom = true;
    return random();
  };
  refuseEffects(
    () => state.isCalling,
    () => {
      state.lacking = "effects";
      throw new Error("a replayed call may not act outside its process");
    },
  );
  process.on("unhandledRejection", () => {});
}

async function main() {
  const out = openSync(`${home}/out/answers`, "w");
  const findUnreached = plan.mode === "trace" && startTracing(plan.changed);
  watchProcess();
  await loadModules();
  const act = plan.mode === "time" ? timeTwice : answer;
  const leftMs = { ...plan.budgets };
  for (const { call, group, limitMs } of plan.cases) {
    const [times, began] = [[0, 0], now()];
    const found =
      leftMs[group] > 0 ? await within(limitMs, () => act(call, times)) : { lacking: "budget" };
    leftMs[group] -= now() - began;
    writeSync(out, `${times.join("\t")}\t${JSON.stringify(found)}\n`);
  }
  if (findUnreached) writeFileSync(`${home}/out/unreached`, JSON.stringify(findUnreached()));
  process.exit(0);
}

void main();
