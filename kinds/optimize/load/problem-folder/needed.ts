/** The files that a project's commands plainly need, and that are taken although git ignores them. */

import { existsSync, lstatSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathsIn } from "../../../../shared/base/command-line.ts";
import { isSource } from "../../../../shared/base/source-files.ts";
import { hasSecretName } from "../../../../shared/secrets/names.ts";

export interface NamedCommand {
  name: string;
  words: string[];
}

const GENERATED_MODULE = /(^|\/)(_*version_*\.py|\w+_pb2(_grpc)?\.py|[^/]+\.(so|pyd))$/;

/** The files that the commands name. What a build or a set-up may make is left for it to make. */
export function findNamedFiles(root: string, commands: NamedCommand[]): string[] {
  const makesFiles = commands.some(({ name }) => name === "setup" || name === "build");
  return commands
    .flatMap(({ words }) => words.flatMap(pathsIn))
    .filter((path) => !hasSecretName(path) && !/(^|\/)(node_modules|site-packages)\//.test(path))
    .filter((path) => !makesFiles || isSource(path))
    .filter((path) => existsSync(join(root, path)) && lstatSync(join(root, path)).isFile());
}

/** What installing a Python package leaves among its sources: its version, and its compiled modules. */
export function isGeneratedModule(root: string, path: string): boolean {
  if (!GENERATED_MODULE.test(path)) return false;
  // Python would import a module that was compiled from a source file in place of that file.
  const source = path.replace(/\.([^/]+\.)?(so|pyd)$/, ".py");
  if (source !== path && existsSync(join(root, source))) return false;
  return path.includes(".cpython-") || existsSync(join(root, dirname(path), "__init__.py"));
}
