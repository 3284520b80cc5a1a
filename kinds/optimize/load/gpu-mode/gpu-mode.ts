/** A GPU MODE task's folder, read as the problem.yaml that it would have. */
import { existsSync, readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { confine, type Files, textFile } from "../../../../shared/base/files.ts";
import { limits } from "../../../../shared/base/limits.ts";
import { readText } from "../../../../shared/base/user-files.ts";
import type { Resources } from "../../../../shared/config/schemas/machine.ts";
import { Source } from "../../../../shared/config/source.ts";
import { literal, type PeerProblem } from "../peers/peers.ts";
import type { Gathered } from "../problem-folder/files.ts";
import { type Case, type Cases, caseLabels, caseLine, readCases } from "./cases.ts";
import { readResources, readWorldSize, toGpuNeed } from "./devices.ts";
import { BINARY, nvccCommand } from "./nvcc.ts";
import { HANDOUTS, stage } from "./staging.ts";
import { listPrograms, readTask, TASK_FILE, type Task } from "./task.ts";

export interface TaskProblem extends PeerProblem {
  /** The work directory, in place of the folder's own files. */
  gathered: Gathered;
}

/** What an evaluator's source shows of it, since the manifest does not say. */
interface Habits {
  canProfile: boolean;
  usesCuda: boolean;
  /** In leaderboard mode it times only the last case, whatever it is sent. */
  timesLastOnly: boolean;
}

const HOME = ".pawl/gpu-mode";
const RUNNER = `{python} ${HOME}/run_task.py`;
const TESTS = `${HANDOUTS}/tests.txt`;
const BENCHMARKS = `${HANDOUTS}/benchmarks.txt`;

/** No fresh seed is this large, so it can stand for the run on the manifest's own seeds. */
const PUBLIC = String(2 ** 31);
const WARM_UP_SECONDS = 120;
/** Lets the runner report a mode's timeout before the launch's own ends it. */
const SPARE_SECONDS = 15;
/** Threads count as processes, and torch starts several for each core of a large host. */
const GPU_PROCESSES = 4_096;

const RANKINGS = {
  last: { metric: "runtime_us", words: "the mean time of this case" },
  mean: { metric: "mean_us", words: "the arithmetic mean of these cases' times" },
  geom: { metric: "geomean_us", words: "the geometric mean of these cases' times" },
};

export function isGpuModeTask(folder: string): boolean {
  return existsSync(join(folder, TASK_FILE));
}

/** `asked` is the run file's own `resources`. */
export function loadGpuModeTask(folder: string, asked: Partial<Resources> = {}): TaskProblem {
  const path = join(folder, TASK_FILE);
  const source = new Source(path);
  const task = readTask(source);
  const all = readCases(source, readText(path, limits.configBytes));
  if (all.benchmarks.length === 0)
    throw source.fault(["benchmarks"], "has no case, so there is nothing to score. Add one.");
  const cases = { ...all, benchmarks: all.benchmarks.slice(task.ranking_by === "last" ? -1 : 0) };
  const { files, submission } = stage(source, task);
  const habits = detectHabits(task, files);
  const worldSize = readWorldSize(source, task, all);
  const resources = readResources(task, worldSize);
  const need = toGpuNeed(resources, asked);
  const build = task.lang === "cu" ? nvccCommand(source, task, need) : undefined;
  noticeOddities(source, task, cases, habits);
  if (!need && !asked.gpu && (build || habits.usesCuda))
    source.notice(
      [],
      "asks for no GPU, so it runs on the CPU. For one, put resources: { gpu: any } in a run file.",
    );
  const gpuCount = worldSize && (need?.count ?? worldSize);

  const shown = new Map([
    ...files,
    [TESTS, textFile(casesFile(cases.tests))],
    [BENCHMARKS, textFile(casesFile(cases.benchmarks))],
  ]);
  const ranking = habits.timesLastOnly ? "last" : task.ranking_by;
  const longest = Math.max(task.test_timeout, task.benchmark_timeout, task.ranked_timeout);
  return {
    problem: {
      name: basename(resolve(folder)),
      description: describe(task, cases, ranking, build),
      candidate: submission,
      visible: [...shown.keys()].filter((name) => name !== submission),
      ...buildCommands(cases, habits, build),
      score: { metric: RANKINGS[ranking].metric, direction: "minimize", unit: "us" },
      timeout_seconds: WARM_UP_SECONDS + longest + SPARE_SECONDS,
      resources,
      limits: need && { processes: GPU_PROCESSES },
    },
    gathered: {
      files: shown,
      own: new Set(),
      included: [],
      secrets: new Map(),
      unshared: [],
      root: folder,
      isGit: false,
      submodules: [],
      isOpen: false,
      repository: undefined,
      data: [],
    },
    files: runnerFiles({ ...planLaunches(task, cases, habits, submission), gpuCount }),
    notices: source.notices,
  };
}

function detectHabits(task: Task, files: Files): Habits {
  const code = listPrograms(task)
    .map((name) => files.get(confine(name) ?? "")?.bytes.toString())
    .join("\n");
  return {
    canProfile: /["']profile["']/.test(code),
    usesCuda: code.includes("torch.cuda"),
    timesLastOnly: /benchmark-count["'], *1\)/.test(code) && code.includes("[-1].spec"),
  };
}

function noticeOddities(source: Source, task: Task, cases: Cases, habits: Habits): void {
  if (cases.tests.length === 0)
    source.notice(["tests"], "has no case, so only the benchmarks check a candidate");
  if (habits.timesLastOnly && task.ranking_by !== "last")
    source.notice(["ranking_by"], "has no effect: this evaluator ranks only the last benchmark");
  if (task.lang === "py") source.noticeUnused([], ["libraries"]);
}

/** Everything that a leaderboard requires of a submission, and then its ranked mode. */
function buildCommands(
  { tests }: Cases,
  { canProfile }: Habits,
  build: string[] | undefined,
): Record<string, unknown> {
  const hasTests = tests.length > 0;
  return {
    entrypoints: {
      build: build?.map(literal).join(" "),
      correctness: hasTests ? `${RUNNER} test {seed}` : undefined,
      benchmark: `${RUNNER} leaderboard {seed}`,
      profile: canProfile ? `${RUNNER} profile` : undefined,
    },
    correctness: hasTests ? { seeds: [PUBLIC] } : {},
    stages: [
      ...(hasTests ? [{ name: "secret tests", command: `${RUNNER} test {seed}` }] : []),
      { name: "public benchmarks", command: `${RUNNER} benchmark` },
    ],
  };
}

function describe(
  task: Task,
  { benchmarks }: Cases,
  ranking: Task["ranking_by"],
  build: string[] | undefined,
): string {
  const ranked = benchmarks.slice(ranking === "last" ? -1 : 0);
  const program = task.lang === "py" ? `python3 ${task.config.main}` : `./${BINARY}`;
  return [
    task.description?.trim(),
    `The score is ${RANKINGS[ranking].words}, in microseconds:\n${casesFile(ranked).trimEnd()}`,
    `Every case in ${TESTS} must pass, on its own seed and on secret ones. The tests may take ${task.test_timeout} s in all, and the ranked run ${task.ranked_timeout} s.`,
    build && `It is built with: ${build.join(" ")}`,
    `Where your sandbox has what the task needs, try it with: POPCORN_FD=1 ${program} test ${TESTS}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function casesFile(cases: readonly Case[]): string {
  return cases.map((each) => `${caseLine(each)}\n`).join("");
}

/** What run_task.py needs to know. */
function planLaunches(
  task: Task,
  { tests, benchmarks }: Cases,
  { timesLastOnly }: Habits,
  submission: string,
): Record<string, unknown> {
  return {
    ...(task.lang === "py"
      ? { main: `./${task.config.main}`, warmUp: `./${submission}`, warmUpSeconds: WARM_UP_SECONDS }
      : { binary: `./${BINARY}` }),
    public: PUBLIC,
    publicSeed: task.seed,
    test: { path: TESTS, lines: tests.map(caseLine) },
    benchmark: {
      path: BENCHMARKS,
      lines: benchmarks.map(caseLine),
      labels: caseLabels(benchmarks),
    },
    ranking: timesLastOnly ? "last" : task.ranking_by,
    timesLastOnly,
    timeoutSeconds: {
      test: task.test_timeout,
      benchmark: task.benchmark_timeout,
      profile: task.benchmark_timeout,
      leaderboard: task.ranked_timeout,
    },
  };
}

function runnerFiles(plan: Record<string, unknown>): Files {
  const programs = ["run_task.py", "descriptor.py", "results.py"].map((name): [string, string] => [
    name,
    readFileSync(join(import.meta.dirname, "python", name), "utf8"),
  ]);
  const texts = new Map([...programs, ["plan.json", JSON.stringify(plan)]]);
  return new Map([...texts].map(([name, text]) => [`${HOME}/${name}`, textFile(text)]));
}
