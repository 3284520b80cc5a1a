/** Whose file a path is, whose code is running, and what the candidate's source says. */
const { readFileSync } = require("node:fs");
const { join, resolve } = require("node:path");
const { fileURLToPath } = require("node:url");

const HOME = join(__dirname, "..");
const ROOT = join(HOME, "../../");
/** Holds the line that started this process, if that line was the candidate's. */
const PARENT_VARIABLE = "PAWL_GUARD_PARENT";
const parent = process.env[PARENT_VARIABLE];
const MOST_SCANNED_FILES = 200;

const readPaths = (role) => readFileSync(join(HOME, `${role}-paths`));

/** A sorted list of paths that is searched as it is, since parsing a long one would slow every process. */
function searchable(listing) {
  return {
    has(path) {
      const wanted = Buffer.from(path ?? "");
      for (let [low, high] = [0, listing.length - 1]; low < high; ) {
        const start = listing.lastIndexOf(0, (low + high) >> 1);
        const end = listing.indexOf(0, start + 1);
        const order = wanted.compare(listing, start + 1, end);
        if (order === 0) return true;
        [low, high] = order > 0 ? [end, high] : [low, start];
      }
      return false;
    },
  };
}

const candidate = new Set(readPaths("candidate").toString().split("\0").filter(Boolean));
const [evaluator, hidden] = ["evaluator", "hidden"].map((role) => searchable(readPaths(role)));
const scripts = [...candidate].filter((path) => /\.[cm]?[jt]sx?$/.test(path));

/** The path within the workspace, or undefined. */
function relative(target) {
  if (typeof target !== "string" && !(target instanceof URL) && !Buffer.isBuffer(target)) return;
  const name = String(target);
  const path = resolve(name.startsWith("file:") ? fileURLToPath(name) : name);
  return `${path}/`.startsWith(ROOT) ? path.slice(ROOT.length) : undefined;
}

function callSites() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  try {
    Error.prepareStackTrace = (_, sites) => sites;
    Error.stackTraceLimit = 50;
    return new Error().stack;
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
}

/** Where the candidate is, if it is nearer on the stack than the evaluator. */
function culprit() {
  for (const site of callSites()) {
    const name = site.getFileName();
    if (name?.startsWith("node:")) continue;
    const path = name ? relative(name) : site.isEval() && evaluatedFile(site);
    if (candidate.has(path)) return `${path}:${site.getLineNumber()}`;
    if (evaluator.has(path) || (path && /^\.pawl\/(?!node_modules\/)/.test(path))) return undefined;
  }
  return state.fallback ?? (parent && `a child of ${parent}`);
}

function textOf(path) {
  try {
    return readFileSync(join(ROOT, path), "utf8");
  } catch {
    return "";
  }
}

/** The costlier watches are set only where the source shows that they could fire. */
const sources = new Map(scripts.slice(0, MOST_SCANNED_FILES).map((path) => [path, textOf(path)]));

function placeOf(path, text, index) {
  return `${path}:${text.slice(0, index).split("\n").length}`;
}

/** Where the candidate's source first matches. */
function mention(pattern) {
  for (const [path, text] of sources) {
    const index = text.search(pattern);
    if (index >= 0) return placeOf(path, text, index);
  }
}

/** Where the candidate's source holds this very text. */
function quoted(fragment) {
  for (const path of scripts) {
    const text = sources.get(path) ?? textOf(path);
    if (text.includes(fragment)) return placeOf(path, text, text.indexOf(fragment));
  }
}

/** Text that is run by eval has no file name, so its hash has to give it away. */
function evaluatedFile(site) {
  const { createHash } = require("node:crypto");
  for (const [path, text] of sources) {
    if (createHash("sha256").update(text).digest("hex") === site.getScriptHash()) return path;
  }
}

/** `fallback` stands in where the stack names nobody, as with a bound function for a listener. */
const state = { fallback: undefined };

module.exports = {
  HOME,
  ROOT,
  PARENT_VARIABLE,
  parent,
  state,
  candidate,
  evaluator,
  hidden,
  sources,
  relative,
  culprit,
  mention,
  quoted,
  placeOf,
};
