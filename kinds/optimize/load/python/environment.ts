/** Finds the Python environment in which a project's commands run on this machine. */

import { spawnSync } from "node:child_process";
import { existsSync, globSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative } from "node:path";
import { listTracked } from "../../../../shared/base/checkout.ts";
import type { Files } from "../../../../shared/base/files.ts";
import { parentFolders } from "../../../../shared/base/files.ts";
import { isWithin } from "../../../../shared/sandbox/toolchains.ts";

export interface PythonEnvironment {
  /** The environments that lie in the project's root, by name. Commands may name any of them. */
  inProject: string[];
  /** The folder of the one that `python` is to mean. */
  used: string | undefined;
  /** The same, unless the user's own PATH already has it. */
  toActivate: string | undefined;
  /** The folders of installed packages, in all of those. */
  sitePackages: string[];
  /** The project's folders that it imports from, by editable installs. Empty stands for the root. */
  editableRoots: string[];
}

const USUAL_NAMES = [".venv", "venv", "env", ".conda"];

export function findPythonEnvironment(root: string): PythonEnvironment {
  const inProject = readdirSync(root).filter((name) => isUsersOwn(join(root, name)));
  const active = activeEnvironment();
  const name = USUAL_NAMES.find((each) => inProject.includes(each)) ?? inProject[0];
  const own = (): string | undefined =>
    name ? join(root, name) : (poetryEnvironment(root) ?? condaEnvironment(root));
  const toActivate = active ? undefined : own();
  const used = active ?? toActivate;
  const all = [used ?? [], inProject.map((each) => join(root, each))].flat();
  const editableRoots = all.flatMap((folder) => readEditableRoots(folder, root));
  const sitePackages = all.flatMap((folder) =>
    globSync("lib/python*/site-packages", { cwd: folder }).map((path) => join(folder, path)),
  );
  return { inProject, used, toActivate, sitePackages, editableRoots: [...new Set(editableRoots)] };
}

function isEnvironment(folder: string): boolean {
  const isMarked = ["pyvenv.cfg", "conda-meta"].some((name) => existsSync(join(folder, name)));
  return isMarked && existsSync(join(folder, "bin/python"));
}

/**
 * An environment's folders are shown to the sandbox. One that came with somebody else's project could
 * lead to any folder on this machine.
 */
function isUsersOwn(folder: string): boolean {
  if (!isEnvironment(folder) || listTracked(folder).length > 0) return false;
  const parts = readdirSync(folder)
    .map((name) => join(folder, name))
    .filter((path) => existsSync(path));
  return parts.every((path) => isWithin(realpathSync(folder), realpathSync(path)));
}

/** Conda's `base` is active in every shell, so it says nothing about this project. */
function activeEnvironment(): string | undefined {
  const { VIRTUAL_ENV, CONDA_PREFIX, CONDA_DEFAULT_ENV } = process.env;
  return VIRTUAL_ENV || (CONDA_DEFAULT_ENV !== "base" && CONDA_PREFIX) || undefined;
}

/** Poetry keeps its environments outside the project, under names that only it can work out. */
function poetryEnvironment(root: string): string | undefined {
  if (!existsSync(join(root, "poetry.lock"))) return undefined;
  const asked = spawnSync("poetry", ["--no-plugins", "env", "info", "--path"], {
    cwd: root,
    timeout: 30_000,
  });
  const folder = asked.status === 0 ? asked.stdout.toString().trim() : "";
  return folder && isUsersOwn(folder) ? folder : undefined;
}

/** conda, mamba and micromamba all list the environments that they make in one file. */
function condaEnvironment(root: string): string | undefined {
  const declared = ["environment.yml", "environment.yaml"].map((name) => read(join(root, name)));
  const [, name] = /^name: *["']?([\w.-]+)/m.exec(declared.join("\n")) ?? [];
  return read(join(homedir(), ".conda/environments.txt"))
    .split(/\r?\n/)
    .find((folder) => basename(folder) === name && isEnvironment(folder));
}

/** A `.pth` file lists folders to import from, and setuptools' finder maps packages to their own folders. */
function readEditableRoots(environment: string, root: string): string[] {
  const texts = (pattern: string): string[] =>
    globSync(`lib/python*/site-packages/${pattern}`, { cwd: environment }).map((path) =>
      read(join(environment, path)),
    );
  const listed = texts("*.pth").flatMap((text) => text.match(/^\/.*/gm) ?? []);
  const mapped = texts("__editable___*_finder.py")
    .flatMap((text) => /^MAPPING\b.*/m.exec(text)?.[0].match(/(?<=: ')\/[^']*/g) ?? [])
    .map((path) => dirname(path));
  return [...listed, ...mapped]
    .filter((path) => existsSync(path))
    .map((path) => realpathSync(path))
    .filter((path) => isWithin(root, path) && !isWithin(environment, path))
    .map((path) => relative(root, path));
}

function read(path: string): string {
  return existsSync(path) ? readFileSync(path, "utf8") : "";
}

/** Where one of these files is installed, byte for byte, if any is. */
export function findInstalledCopy(files: Files, sitePackages: string[]): string | undefined {
  const sources = [...files].filter(
    ([path, { bytes }]) => path.endsWith(".py") && bytes.length > 0,
  );
  const copies = sources.flatMap(([path, { bytes }]) =>
    // It may have been installed from any folder above it, such as `src`.
    ["", ...parentFolders(path).map((folder) => `${folder}/`)]
      .flatMap((root) => sitePackages.map((site) => join(site, path.slice(root.length))))
      .filter((copy) => existsSync(copy) && readFileSync(copy).equals(bytes)),
  );
  return copies[0];
}
