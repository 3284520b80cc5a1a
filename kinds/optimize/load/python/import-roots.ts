/** The folders from which a candidate's Python modules are imported. Pure. */
import { posix } from "node:path";
import { type Files, parentFolders } from "../../../../shared/base/files.ts";

const MANIFESTS = ["pyproject.toml", "setup.py", "setup.cfg"];

/** Empty stands for the project's root. */
export function findImportRoots(candidate: Iterable<string>, files: Files): string[] {
  const modules = [...candidate].filter((path) => /\.(pyx?|c|cc|cpp)$/.test(path));
  const roots = modules.flatMap((module) => {
    const folders = parentFolders(module);
    const firstPackage = folders.findIndex((folder) => files.has(`${folder}/__init__.py`));
    if (firstPackage < 0 && !/\.pyx?$/.test(module)) return [];
    const outside = firstPackage < 0 ? folders : folders.slice(0, firstPackage);
    const root = outside.findLast((folder) => isImportRoot(folder, files));
    return root ?? (folders[0] === "src" && !hasOwnModules("src", files) ? "src" : "");
  });
  return [...new Set(roots)];
}

/** A folder with only an `__init__.py` and packages in it is no package itself, whatever that file says. */
function hasOwnModules(folder: string, files: Files): boolean {
  const isModule = (path: string): boolean =>
    path.endsWith(".py") && !path.endsWith("/__init__.py");
  return [...files.keys()].some((path) => posix.dirname(path) === folder && isModule(path));
}

/** Any other folder might be a namespace package, whose modules would then hide the library's own. */
function isImportRoot(folder: string, files: Files): boolean {
  if (/(^|\/)(src|lib|python)$/.test(folder)) return true;
  if (MANIFESTS.some((name) => files.has(`${folder}/${name}`))) return true;
  const name = RegExp.escape(posix.basename(folder));
  // As setuptools, Poetry, maturin, PDM and uv each spell it.
  const declared = new RegExp(
    `(\\b(where|from|python-source|package-dir|module-root)|["']{2}|^\\s+)\\s*[=:]\\s*\\[?["']?${name}(["']|\\s*$)`,
    "m",
  );
  return MANIFESTS.some((manifest) =>
    declared.test(String(files.get(posix.join(folder, "..", manifest))?.bytes ?? "")),
  );
}
