/**
 * Adds a footer to one of the project's modules, which hands its exports to the recorder. Every loader and
 * test runner passes a footer on, where a hook into any one of them would miss the others.
 */
const { readFileSync, realpathSync } = require("node:fs");

const { PAWL_COMPARER: home, PAWL_COMPARER_ROOT: root } = process.env;
const plan = JSON.parse(readFileSync(`${home}/plan.json`, "utf8"));
const [sources, changed] = [new Set(plan.sources), new Set(plan.changed)];

const DECLARED =
  /^export\s+(default\s+)?(?:abstract\s+|async\s+)?(?:function\s*\*?|class\s|const\s|let\s|var\s)\s*(?!extends\b|enum\b)([\w$]+)/gm;
const LISTED = /^export\s*\{([^}]*)\}(?!\s*from)/gm;
const DEFAULT =
  /^export\s+default\s+(?!(?:async\s+)?(?:function\s*\*?\s*[\w$]|class\s+(?!extends)[\w$])|interface|abstract)/m;
const MARK = "process.pawlRecorder";

/** The path from the project's root, if the file is the project's own source. */
function sourcePath(file) {
  if (typeof file !== "string" || !/\.[cm]?[jt]sx?$/.test(file) || file.includes("/node_modules/"))
    return undefined;
  const path = realpathSync(file).slice(root.length + 1);
  return sources.has(path) ? path : undefined;
}

function instrument(text, file) {
  const path = sourcePath(file);
  if (!path || text.includes(MARK)) return text;
  const wrap = (value, name) =>
    `${MARK}(${value}, ${JSON.stringify(path)}, ${JSON.stringify(name)})`;
  const unchecked = /\.[cm]?tsx?$/.test(path) && !text.startsWith("#!") ? "// @ts-nocheck\n" : "";
  if (!/^export[\s{]/m.test(text))
    return `${unchecked}${text}\n;try { module.exports = ${wrap("module.exports", "")}; } catch {}\n`;

  let source = text.replace(
    DEFAULT,
    "let pawlDefault;\nexport { pawlDefault as default };\npawlDefault = ",
  );
  const bindings = [
    ...[...source.matchAll(DECLARED)].map(([, isDefault, name]) => [
      name,
      isDefault ? "default" : name,
    ]),
    ...[...source.matchAll(LISTED)].flatMap(([, list]) =>
      list.split(",").map((item) => item.trim().split(/\s+as\s+/)),
    ),
  ];
  const footer = [];
  for (const [local, name = local] of bindings) {
    const spelt = `${local.replaceAll("$", "\\$")}(?![\\w$])`;
    // An import or a type cannot be assigned to.
    const isOwn =
      /^[\w$]+$/.test(local) &&
      new RegExp(`^[\\w ]*(function\\s*\\*?|class|const|let|var)\\s*${spelt}`, "m").test(source);
    if (!isOwn) continue;
    source = source.replace(new RegExp(`^(export\\s+)?const(?=\\s+${spelt})`, "m"), "$1let");
    footer.push(`try { ${local} = ${wrap(local, name)}; } catch {}`);
  }
  return `${unchecked}${source}\n;${footer.join("\n")}\n`;
}

module.exports = {
  instrument,
  changed,
  hasChangedSource: plan.changed.some((path) => sources.has(path)),
};
