/** CORAL's folder: task.yaml, the agents' files in seed/, and a grader in eval/ or in a package. */
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, join, posix, relative, resolve } from "node:path";
import { z } from "zod";
import { confine } from "../../../../shared/base/files.ts";
import { listed } from "../../../../shared/base/text.ts";
import { displayPath } from "../../../../shared/base/user-files.ts";
import {
  choice,
  list,
  number,
  optional,
  section,
  text,
  word,
} from "../../../../shared/config/schemas/fields.ts";
import { chooseConfig, readConfig } from "./config.ts";
import {
  folderFault,
  HOME,
  type Mount,
  type Options,
  type Peer,
  type Translation,
} from "./peer.ts";
import { namedPrograms } from "./program.ts";

export const CORAL_FILE = "task.yaml";
const PLAIN_GRADER = "eval/grader.py";
/** Where the grader's files from outside the task's folder are mounted. */
const OUTSIDE = ".coral";
const STAND_INS = [
  "coral/__init__.py",
  "coral/config.py",
  "coral/types.py",
  "coral/grader/__init__.py",
  "coral/grader/task_grader.py",
];

const Config = z.object({
  task: section(
    z.object({ name: optional(text), description: optional(text), tips: optional(text) }),
  ),
  grader: section(
    z.object({
      entrypoint: optional(
        text.refine(
          (name) => /^([\w.]+:\w+)?$/.test(name),
          "must be like my_grader.grader:Grader.",
        ),
      ),
      setup: optional(list(text)),
      timeout: optional(number(z.number().nonnegative().max(2_000_000))),
      args: section(z.record(z.string(), z.unknown())),
      private: optional(list(word)),
      direction: optional(choice(["minimize", "maximize"])),
    }),
  ),
  workspace: section(z.object({ repo_path: optional(word), setup: optional(list(text)) })),
});
type Config = z.infer<typeof Config>;

export const coral: Peer = {
  name: "CORAL",
  layout: CORAL_FILE,
  recognizes: (_, names) => names.includes(CORAL_FILE),
  translate,
};

function translate(folder: string, names: string[], options: Options): Translation {
  const { path, choice: chosen } = chooseConfig(folder, "task", names, options.config);
  const config = readConfig(path, Config);
  const { task, grader } = config;
  const graderPackage = findGraderPackage(folder, config);
  const codebase = findCodebase(folder, config);
  const candidate = namedPrograms(folder, names, options.program) ?? [
    findProgram(folder, codebase, config),
  ];

  const isThere = (name: string): boolean => existsSync(resolve(folder, name));
  const privatePaths = ["eval", ...(grader.private ?? [])].filter(isThere);
  const needed = [...privatePaths, ...(graderPackage ? [graderPackage.path] : [])];
  const inside = (name: string): string | undefined =>
    confine(relative(folder, resolve(folder, name)));
  const placeOf = (name: string): string =>
    inside(name) ?? `${OUTSIDE}/${needed.indexOf(name)}/${basename(resolve(folder, name))}`;
  const mounts = needed
    .filter((name) => !inside(name))
    .map((name): Mount => {
      const source = realpathSync(resolve(folder, name));
      return { path: placeOf(name), source, isVisible: false };
    });
  const hidden = [
    ...names.filter((name) => /^task.*\.ya?ml$/.test(name)),
    ...privatePaths.map(placeOf),
    ...(graderPackage && inside(graderPackage.path)
      ? [posix.join(placeOf(graderPackage.path), graderPackage.module)]
      : []),
  ];
  const timeout = grader.timeout ?? 300;
  const forRunner = {
    name: task.name ?? "",
    description: task.description ?? "",
    codebase,
    private: privatePaths.map(placeOf),
    import_root:
      graderPackage && posix.join(placeOf(graderPackage.path), graderPackage.module, ".."),
    grader: { entrypoint: grader.entrypoint ?? "", timeout, args: grader.args },
  };
  const absent = (grader.private ?? []).filter((name) => !isThere(name));
  const notices = [
    ...describeSetup(config, graderPackage?.command, options),
    ...(absent.length > 0 ? [`grader.private: found no ${listed(absent)}`] : []),
    ...mounts.map(({ source }) => `the grader can read ${source}, which is outside the task`),
  ];
  return {
    problem: {
      ...(task.name?.trim() && { name: task.name }),
      description: describeTask(config, codebase),
      candidate,
      visible: [codebase],
      hidden,
      // Answers are often kept out of git.
      include: privatePaths.flatMap((name) => inside(name) ?? []),
      score: { metric: options.metric ?? "score", direction: grader.direction ?? "maximize" },
      // CORAL's 0 means no limit, and a launch must have one.
      timeout_seconds: timeout || 86_400,
    },
    benchmark: `{python} ${HOME}/run_coral.py`,
    flags: options.metric ? [`--metric=${options.metric}`] : [],
    scripts: ["run_coral.py", "pawl_launch.py", ...STAND_INS],
    inputs: { "task.json": JSON.stringify(forRunner) },
    mounts,
    choice: `${chosen}. Coders may change ${listed(candidate)}`,
    notices: notices.map((notice) => `${displayPath(path ?? folder)}: ${notice}`),
  };
}

/**
 * The local package that `grader.setup` would install, and the path in it of the top module. With
 * none, an entrypoint must be installed already.
 */
function findGraderPackage(
  folder: string,
  { grader }: Config,
): { path: string; module: string; command: string } | undefined {
  if (!grader.entrypoint) {
    if (existsSync(join(folder, PLAIN_GRADER))) return undefined;
    throw folderFault(folder, `there is no grader. Set grader.entrypoint, or add ${PLAIN_GRADER}.`);
  }
  const [top = ""] = grader.entrypoint.split(/[.:]/);
  const modules = [`src/${top}`, `src/${top}.py`, top, `${top}.py`];
  const installed = (grader.setup ?? []).flatMap((command) =>
    command
      .split(/[\s'"[]+/)
      .filter((path) => path !== "")
      .map((path) => ({ path, command })),
  );
  return [...installed, { path: "grader", command: "" }]
    .flatMap((place) => modules.map((module) => ({ ...place, module })))
    .find(({ path, module }) => existsSync(resolve(folder, path, module)));
}

/** `repo_path` counts from wherever CORAL is started, so only its last parts can be relied on. */
function findCodebase(folder: string, { workspace }: Config): string {
  const written = workspace.repo_path ?? ".";
  const parts = posix.normalize(written).split("/");
  const tails = parts.flatMap((_, index) => confine(parts.slice(index).join("/") || "/") ?? []);
  const found = ["seed", ...tails].find((path) =>
    statSync(join(folder, path), { throwIfNoEntry: false })?.isDirectory(),
  );
  if (found) return found;
  const cause = `there is no seed folder, and workspace.repo_path (${written}) is not in this one`;
  throw folderFault(folder, `${cause}. Put the files that coders start from in seed/.`);
}

/**
 * CORAL lets agents change the whole codebase, but that often holds the data, and sometimes the
 * scoring script. So where the task names its program, coders get only that.
 */
function findProgram(folder: string, codebase: string, { grader }: Config): string {
  const isFile = (path: string): boolean =>
    statSync(join(folder, path), { throwIfNoEntry: false })?.isFile() ?? false;
  // The Frontier-Engineering tasks name it in this file.
  const pointer = posix.join(codebase, "frontier_eval/candidate_destination.txt");
  const pointed = isFile(pointer) ? readFileSync(join(folder, pointer), "utf8").trim() : undefined;
  const named = [grader.args.program_file, pointed].flatMap((name) =>
    typeof name === "string" && confine(name) ? [posix.join(codebase, name)] : [],
  );
  return named.find(isFile) ?? codebase;
}

function describeTask({ task }: Config, codebase: string): string {
  const place = codebase === "." ? "" : `The files that this task names are in ${codebase}/.`;
  return [task.description, task.tips && `Tips:\n${task.tips}`, place]
    .flatMap((part) => part?.trim() || [])
    .join("\n\n");
}

/** The commands fill environments that CORAL makes with uv, and a launch has neither. */
function describeSetup(
  { grader, workspace }: Config,
  needless: string | undefined,
  options: Options,
): string[] {
  const commands = [...(grader.setup ?? []), ...(workspace.setup ?? [])].filter(
    (command) => command !== needless,
  );
  if (commands.length === 0 || options.setup) return [];
  const fix =
    'Install what they would in the active Python environment, or give the run file a "setup"';
  return [`its set-up commands are not run: ${commands.join("; ")}. ${fix}`];
}
