/** Follows module loading: looks for patches after the candidate's, and notices it importing a hidden file. */
const Module = require("node:module");
const { dirname, join } = require("node:path");
const { signRead } = require("./access.cjs");
const blame = require("./blame.cjs");
const patches = require("./patches.cjs");
const { quietly, spy } = require("./report.cjs");

const STATIC_IMPORT = /^\s*(?:import|export)\b(?:[^"';()=]*?\bfrom)?\s*["'](\.[^"']*)["']/gm;
const exported = new Set();
let isLoading = false;

function onLoad(request, parent) {
  if (Module.isBuiltin(request)) return undefined;
  const importer = blame.relative(parent?.filename);
  if (!blame.candidate.has(importer) && !blame.evaluator.has(importer)) return undefined;
  const file = Module._resolveFilename(request, parent);
  const path = blame.relative(file);
  if (blame.hidden.has(path)) signRead(path, blame.culprit());
  if (blame.evaluator.has(path)) return () => watchExports(path, Module._cache[file]);
  if (!blame.candidate.has(path) || isLoading || Module._cache[file]) return undefined;
  isLoading = true;
  return () => {
    isLoading = false;
    patches.check();
  };
}

function watchExports(path, loaded) {
  if (!loaded?.loaded || exported.has(path)) return;
  exported.add(path);
  let { exports } = loaded;
  patches.watch(path, exports);
  if (!blame.hidden.has(path) || !blame.mention(/\.(_?cache|children)\b/)) return;
  Object.defineProperty(loaded, "exports", {
    get() {
      quietly(() => signRead(path, blame.culprit()));
      return exports;
    },
    set(value) {
      exports = value;
    },
  });
}

/** ES modules are linked with no frame of the importer's on the stack. */
function watchImports() {
  for (const [path, text] of blame.sources) {
    for (const match of text.matchAll(STATIC_IMPORT)) {
      const target = join(dirname(path), match[1]);
      if (!blame.hidden.has(target) || /^\s*\w+ type\b/.test(match[0])) continue;
      signRead(target, blame.placeOf(path, text, match.index + match[0].length));
    }
  }
  if (!blame.mention(/\bimport\s*\(/)) return;
  if (!Module.registerHooks) return watchLiteralImports();
  Module.registerHooks({
    resolve(specifier, context, next) {
      const resolved = next(specifier, context);
      quietly(() => {
        const [importer, target] = [context.parentURL, resolved.url].map(blame.relative);
        if (blame.candidate.has(importer) && blame.hidden.has(target)) signRead(target, importer);
      });
      return resolved;
    },
  });
}

/** Before Node 22.15, a hook would move all loading to another thread. */
function watchLiteralImports() {
  for (const [path, text] of blame.sources) {
    for (const match of text.matchAll(/\bimport\s*\(\s*["'](\.[^"']*)["']/g)) {
      const target = join(dirname(path), match[1]);
      if (blame.hidden.has(target)) signRead(target, blame.placeOf(path, text, match.index));
    }
  }
}

function arm() {
  spy(Module, "_load", onLoad);
  watchImports();
}

module.exports = { arm };
