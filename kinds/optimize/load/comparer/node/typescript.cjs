/** Lets a replay load a project's TypeScript, as its test runner did. */
const { existsSync, readFileSync, statSync } = require("node:fs");
const Module = require("node:module");
const { fileURLToPath } = require("node:url");

const requireOwn = Module.createRequire(`${process.env.PAWL_COMPARER_ROOT}/`);

/** The project's own compiler knows which imports are only types. Node's does not, and comes last. */
function compile(path) {
  const text = readFileSync(path, "utf8");
  const find = (name) => {
    try {
      return requireOwn(name);
    } catch {
      return undefined;
    }
  };
  const esbuild = find("esbuild");
  if (esbuild)
    return esbuild.transformSync(text, { loader: "ts", format: "esm", sourcemap: "inline" }).code;
  const compilerOptions = { module: "ESNext", target: "ES2022", inlineSourceMap: true };
  return (
    find("typescript")?.transpileModule?.(text, { compilerOptions, fileName: "module.ts" })
      .outputText ?? Module.stripTypeScriptTypes(text, { mode: "transform", sourceMap: true })
  );
}

/** TypeScript may leave out an import's extension, or give that of the file that it would be compiled to. */
function resolve(specifier, context, next) {
  const isOwn = /^\.\.?(\/|$)/.test(specifier) && !context.parentURL?.includes("/node_modules/");
  const forms = ["", ".ts", "/index.ts", ".js", "/index.js"].map((end) => specifier + end);
  const isFile = (form) => {
    const path = fileURLToPath(new URL(form, context.parentURL));
    return existsSync(path) && statSync(path).isFile();
  };
  const found = isOwn && [...forms, specifier.replace(/js$/, "ts")].find(isFile);
  return next(found || specifier, context);
}

function load(url, context, next) {
  if (!/^file:.*\.m?ts$/.test(url)) return next(url, context);
  return { format: "module", source: compile(fileURLToPath(url)), shortCircuit: true };
}

exports.resolve = resolve;
exports.load = load;
