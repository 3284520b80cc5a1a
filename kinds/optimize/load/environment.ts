/** The variables and the host's environments with which a problem's commands run. */

import { join } from "node:path";
import { pathsIn } from "../../../shared/base/command-line.ts";
import { literalValue } from "../../../shared/base/environment.ts";
import { InputError } from "../../../shared/base/errors.ts";
import type { File, Files } from "../../../shared/base/files.ts";
import type { Problem } from "../schemas/problem.ts";
import { findInstalledCopy, findPythonEnvironment } from "./python/environment.ts";
import { findImportRoots } from "./python/import-roots.ts";

interface Project {
  /** Its folder on this machine. */
  root: string;
  isRepository: boolean;
  hasImage: boolean;
  files: Files;
  candidate: Files;
  hidden: Files;
  entrypoints: Problem["entrypoints"];
  /** The variables that the user gave. */
  env: Record<string, string>;
}

interface Environment extends Pick<Problem["sandbox"], "env" | "hostPrograms" | "usesSanitizer"> {
  /** Stand in the workspace where the project's virtualenvs stand in the checkout. */
  links: Files;
  notices: string[];
}

const MAKES_ENVIRONMENT =
  /-m venv\b|\bvirtualenv |\buv (sync|venv)|\bpoetry install|\b(conda|mamba)( env)? create/;
const SANITIZER = /sanitizer?=|\s-race\b/;
const BUILD_FILE = /(^|\/)(GNUm|[Mm])akefile$|CMakeLists\.txt$|meson\.build$|\.(cmake|mk|sh)$/;

export function chooseEnvironment(project: Project): Environment {
  const { root, isRepository, hasImage, files, candidate, entrypoints } = project;
  const { setup = [], ...others } = entrypoints;
  const commands = Object.values(others).flat().join(" ");
  const hasPython =
    [...candidate.keys()].some((path) => /\.pyx?$/.test(path)) || /python|pytest/.test(commands);
  const usesHost = hasPython && !hasImage && !installsPython(setup, files);
  const found = usesHost ? findPythonEnvironment(root) : undefined;
  const copy = found && findInstalledCopy(project.hidden, found.sitePackages);
  if (copy)
    throw new InputError(
      `${copy} is a copy of a hidden file, and coders could read it there. Uninstall the project from that environment, or install it with "pip install -e".`,
    );
  const { inProject = [], used, toActivate, editableRoots = [] } = found ?? {};

  // They come before site-packages, so that an installed copy is never run in the candidate's place.
  const ownRoots = isRepository && hasPython ? findImportRoots(candidate.keys(), files) : [];
  const pythonPath = [
    ...new Set([...ownRoots, ...editableRoots].map((folder) => join("$PWD", literalValue(folder)))),
    ...(project.env.PYTHONPATH ? [project.env.PYTHONPATH] : []),
  ];
  const activated = toActivate && `${literalValue(toActivate)}/bin:${project.env.PATH ?? "$PATH"}`;
  const env = {
    ...project.env,
    ...(pythonPath.length > 0 && { PYTHONPATH: pythonPath.join(":") }),
    ...(activated && { PATH: activated }),
    // Or `uv run` and `poetry run` would try to make an environment, with no network.
    ...(used &&
      /\b(uv|poetry) run\b/.test(commands) && {
        UV_NO_SYNC: "1",
        UV_PROJECT_ENVIRONMENT: literalValue(used),
        VIRTUAL_ENV: literalValue(used),
      }),
  };
  const folders = new Set([...inProject.map((name) => join(root, name)), toActivate ?? []].flat());
  const linkTo = (name: string): File => ({ mode: "link", bytes: Buffer.from(join(root, name)) });
  return {
    env: Object.keys(env).length > 0 ? env : undefined,
    hostPrograms: folders.size > 0 ? [...folders].map((each) => `${each}/bin/python`) : undefined,
    usesSanitizer: usesSanitizer(commands, files) || undefined,
    links: new Map(inProject.map((name) => [name, linkTo(name)])),
    notices: toActivate ? [`Python comes from the project's environment, ${toActivate}`] : [],
  };
}

/** This machine's environment is read-only in the sandbox, and may have no pip. */
function installsPython(setup: string[], files: Files): boolean {
  const line = setup.join(" ");
  const scripts = pathsIn(line).map((path) => `${files.get(path)?.bytes ?? ""}`);
  return (
    /\bpip3? install/.test(line) || [line, ...scripts].some((text) => MAKES_ENVIRONMENT.test(text))
  );
}

function usesSanitizer(commands: string, files: Files): boolean {
  const builds = [...files].filter(([path]) => BUILD_FILE.test(path));
  return SANITIZER.test(commands) || builds.some(([, { bytes }]) => SANITIZER.test(`${bytes}`));
}
