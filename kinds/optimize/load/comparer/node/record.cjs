/**
 * Node runs this first, through NODE_OPTIONS. It records the calls that reach the changed files: those that
 * the tests make into the project, and those that cross from its other files into the changed ones.
 */
const fs = require("node:fs");
const Module = require("node:module");
const { fileURLToPath, pathToFileURL } = require("node:url");
const { isMainThread, threadId, workerData } = require("node:worker_threads");
const { instrument, changed, hasChangedSource } = require("./instrument.cjs");
const { encode, isPlain } = require("./values.cjs");

/** Of one function: every call up to this count, and then fewer and fewer. */
const FIRST_CALLS = 150;
const MOST_OBJECTS = 20_000;
const MOST_PARTS = 400_000;
const MOST_LATER_CALLS = 12;
const { appendFileSync } = fs;
const now = performance.now.bind(performance);
const runtime = { language: "node", program: process.execPath, paths: [] };

const recipes = new WeakMap();
/** By wrapper: how its function can be called again. */
const places = new WeakMap();
const usage = new Map();
const written = new Set();
/** The open call into the project, and the open call into a changed file. */
const open = { outer: undefined, inner: undefined };

/** What a module exports, with each function, class and method made to record. */
function wrap(value, file, name) {
  if (Object(value) !== value || name.split(".").at(-1).startsWith("_")) return value;
  if (places.has(value)) {
    // The outermost module that offers a function is where it is found again, since the candidate may move it.
    if (places.get(value).form === "call") Object.assign(places.get(value), { file, name });
    return value;
  }
  const isFunction = typeof value === "function";
  if ((isFunction || isPlain(value)) && name.split(".").length < 2)
    wrapMembers(value, (member, key) => wrap(member, file, name ? `${name}.${key}` : key));
  if (!isFunction) return value;
  if (value.prototype)
    wrapMembers(value.prototype, (member, key) =>
      typeof member === "function" && !places.has(member)
        ? watch(member, { file, name: key, form: "method" })
        : member,
    );
  return watch(value, { file, name, form: "call" });
}

function wrapMembers(holder, change) {
  for (const [key, { value, writable }] of Object.entries(Object.getOwnPropertyDescriptors(holder)))
    if (writable && typeof value === "function" && !/^(constructor$|_)/.test(key))
      holder[key] = change(value, key);
}

function watch(original, place) {
  const level = changed.has(place.file) ? "inner" : "outer";
  const wrapper = new Proxy(original, {
    apply(_, self, args) {
      const owner = place.form === "method" ? (place.name ? self : wrapper) : undefined;
      return during(level, place, owner, args, () => Reflect.apply(original, self, args));
    },
    construct(_, args, target) {
      const construct = () =>
        Reflect.construct(original, args, target === wrapper ? original : target);
      // A subclass's object is not one that this constructor alone would make.
      return during(
        level,
        { ...place, form: target === wrapper ? "new" : undefined },
        undefined,
        args,
        construct,
      );
    },
  });
  places.set(wrapper, place);
  return wrapper;
}

function during(level, place, owner, args, perform) {
  if (open.inner || open[level]) return perform();
  if (open.outer) open.outer.hasReached = true;
  const opened = {
    ...readCall(place, owner, args),
    hasReached: level === "inner" || !hasChangedSource,
  };
  const began = now();
  open[level] = opened;
  try {
    const result = perform();
    return opened.call ? noteRecipe(opened, owner, result) : result;
  } finally {
    open[level] = undefined;
    if (opened.isSampled && opened.hasReached) write(opened.call, now() - began);
  }
}

function readCall(place, owner, args) {
  const key = `${place.file} ${place.name} ${place.form}`;
  const used = usage.get(key) ?? { calls: 0, parts: 0 };
  usage.set(key, used);
  const isSampled = ++used.calls <= FIRST_CALLS || used.calls % Math.floor(used.calls / 30) === 0;
  // An object can be an input only if its making was noted.
  const isWanted = isSampled || (used.makesObjects && used.calls <= MOST_OBJECTS);
  if (!place.form || !isWanted || used.parts > MOST_PARTS || isFromChangedFile()) return {};
  const count = { parts: 0 };
  try {
    const self = place.form === "method" ? encode(owner, recipes, count) : undefined;
    const call = {
      ...place,
      self,
      args: args.map((arg) => encode(arg, recipes, count)),
      keywords: [],
    };
    return self && !self.calls ? {} : { call, ...count, used, isSampled, args };
  } catch {
    return {}; // Not every argument can be kept.
  } finally {
    used.parts += count.parts;
  }
}

/** After an `await` or a `yield`, a changed file runs on with no call open. */
function isFromChangedFile() {
  const { prepareStackTrace } = Error;
  Error.prepareStackTrace = (_, sites) => sites.map((site) => site.getFileName() ?? "");
  const caller = new Error().stack.find((file) => file && file !== __filename);
  Error.prepareStackTrace = prepareStackTrace;
  const path = caller?.startsWith("file:") ? fileURLToPath(caller) : caller;
  return changed.has(path?.slice(process.env.PAWL_COMPARER_ROOT.length + 1));
}

/** A function that is returned, such as a compiled matcher, records its own calls as a method with no name. */
function noteRecipe({ call, parts, used, isSampled, hasUsedRecipe, args }, owner, result) {
  const known = owner && recipes.get(owner);
  if (known && known.calls.length <= MOST_LATER_CALLS) {
    known.calls.push({ ...call, self: undefined });
    known.parts = parts;
  }
  const isFunction = typeof result === "function" && !places.has(result);
  const made = isFunction ? watch(result, { file: call.file, name: "", form: "method" }) : result;
  const isInstance =
    typeof made === "object" && made && !isPlain(made) && !(made.constructor?.name in globalThis);
  used.makesObjects ||= isFunction || isInstance;
  // A plain container may be a handle too, such as an index that is built only to be searched.
  const isHandle = isSampled && !hasUsedRecipe && Object(made) === made && !args.includes(made);
  if ((isFunction || isInstance || isHandle) && !recipes.has(made))
    recipes.set(made, {
      type: isFunction ? "function" : (made.constructor?.name ?? "Object"),
      calls: [call],
      parts,
    });
  return made;
}

function write(call, ms) {
  const text = JSON.stringify(call);
  if (written.has(text)) return;
  written.add(text);
  const path = `${process.env.PAWL_COMPARER}/out/${process.pid}-${threadId}.calls`;
  appendFileSync(path, `{"runtime":${JSON.stringify(runtime)},"ms":${ms},"call":${text}}\n`);
}

function instrumentLoaders() {
  const compile = Module.prototype._compile;
  Module.prototype._compile = function (text, file, ...rest) {
    return compile.call(
      this,
      file.startsWith("/") && fs.existsSync(file) ? instrument(text, file) : text,
      file,
      ...rest,
    );
  };
  // Node's own loader thread has no workerData, and must not register itself.
  if (isMainThread || workerData) Module.register?.(pathToFileURL(`${__dirname}/record-hooks.mjs`));
  // These two read and compile modules themselves. A linter must see the files as they are.
  if (!/vitest|jest/.test(process.argv[1] ?? "")) return;
  const [read, readSync] = [fs.promises.readFile, fs.readFileSync];
  const withFooter = (text, file) => (typeof text === "string" ? instrument(text, file) : text);
  fs.promises.readFile = async (file, ...rest) => withFooter(await read(file, ...rest), file);
  fs.readFileSync = (file, ...rest) => withFooter(readSync(file, ...rest), file);
  Module.syncBuiltinESMExports();
}

process.pawlRecorder = wrap;
instrumentLoaders();
