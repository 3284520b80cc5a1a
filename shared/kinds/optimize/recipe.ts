/** What each gate step launches. Every launch starts from the archived bytes in a fresh sandbox. */
import { LimitError } from "../../errors.ts";
import { type Files, filterFiles, parentsOf } from "../../files.ts";
import { formatBytes, limits } from "../../limits.ts";
import type { Ending, ExecResult } from "../../sandbox/sandbox.ts";
import { fill } from "../../template.ts";
import { keepEnd } from "../../text.ts";
import type { Launch, Rig } from "../kind.ts";
import type { Failure, Problem, Step, StepResult } from "./schemas.ts";
import { readScore } from "./score.ts";
import { scrub } from "./scrub.ts";

type Outcome = StepResult["outcome"];

interface Job {
  problem: Problem;
  step: Step;
  rig: Rig;
  files: Files;
}

export async function execute(problem: Problem, step: Step, rig: Rig): Promise<StepResult> {
  // The evaluator's files go in last, so that nothing else can stand in for one.
  const trees = [step.built ?? [], step.nodeId, problem.trees.evaluator].flat();
  const layers = await Promise.all(trees.map((tree) => rig.files(tree)));
  const job = { problem, step, rig, files: new Map(layers.flatMap((layer) => [...layer])) };
  if (step.stage === "benchmark") return benchmark(job);
  return { launches: 0, outcome: await (step.stage === "build" ? build(job) : check(job)) };
}

export function commandOf(problem: Problem, words: readonly string[], seed = ""): string[] {
  return fill(words, { python: "python3", candidate: problem.candidate, seed });
}

function launchOf({ problem, step, files }: Job, seed?: string): Launch {
  const argv = commandOf(problem, problem.entrypoints[step.stage] ?? [], seed);
  return { files, argv, timeoutMs: problem.timeoutMs, resources: problem.sandbox };
}

/** Keeps only the files that the build added: what it did to any other is forgotten. */
async function build(job: Job): Promise<Outcome> {
  const folders = new Set([...job.files.keys()].flatMap(parentsOf));
  const isNew = (path: string): boolean =>
    !job.files.has(path) &&
    !folders.has(path) &&
    parentsOf(path).every((parent) => (job.files.get(parent)?.mode ?? "folder") === "folder");
  try {
    const ran = await job.rig.launch({
      ...launchOf(job),
      keep: { paths: isNew, limit: limits.build },
    });
    if (!succeeded(ran))
      return await fail(job, ran, ran.ending.kind, `the build ${describe(ran.ending)}`);
    return { kind: "built", tree: job.rig.store(ran.kept) };
  } catch (error) {
    if (!(error instanceof LimitError)) throw error;
    const { name, bytes, fileCount } = limits.build;
    const reason = `${name} may hold at most ${formatBytes(bytes)} in ${fileCount} files`;
    return fail(job, { stdout: "", stderr: error.message }, "too-large", reason);
  }
}

async function check(job: Job): Promise<Outcome> {
  const { seeds } = job.problem;
  for (const [index, seed] of seeds.entries()) {
    const ran = await job.rig.launch(launchOf(job, seed));
    if (succeeded(ran)) continue;
    const which = seeds.length > 1 ? ` on held-out case ${index + 1} of ${seeds.length}` : "";
    return fail(job, ran, ran.ending.kind, `the correctness check ${describe(ran.ending)}${which}`);
  }
  return { kind: "correct" };
}

async function benchmark(job: Job): Promise<StepResult> {
  const { metric, repeats } = job.problem.score;
  const samples: number[] = [];
  while (samples.length < repeats) {
    const ran = await job.rig.launch(launchOf(job));
    const score = succeeded(ran) ? readScore(ran.stdout, metric) : describe(ran.ending);
    if (typeof score === "string") {
      const cause = succeeded(ran) ? "no-score" : ran.ending.kind;
      return {
        launches: samples.length + 1,
        outcome: await fail(job, ran, cause, `the benchmark ${score}`),
      };
    }
    samples.push(score);
  }
  return { launches: repeats, outcome: { kind: "measured", samples } };
}

function succeeded({ ending }: ExecResult): boolean {
  return ending.kind === "exited" && ending.code === 0;
}

function describe(ending: Ending): string {
  if (ending.kind === "timed-out") return `timed out after ${ending.limitMs / 1000} s`;
  if (ending.kind === "flooded") return `printed more than ${formatBytes(ending.limitBytes)}`;
  return "failed";
}

async function fail(
  { problem, step, rig }: Job,
  ran: Pick<ExecResult, "stdout" | "stderr"> & { ending?: Ending },
  cause: Failure["cause"],
  reason: string,
): Promise<Failure> {
  const exit =
    ran.ending?.kind === "exited" && ran.ending.code ? `(exit code ${ran.ending.code})` : "";
  const join = (tidy: (text: string) => string): string =>
    [ran.stdout, ran.stderr]
      .map((text) => keepEnd(tidy(text.trim()), limits.feedbackChars))
      .concat(exit)
      .filter(Boolean)
      .join("\n");
  const failure = {
    kind: "failed",
    stage: step.stage,
    cause,
    reason,
    output: join((text) => text),
  } as const;
  if (problem.feedback === "verdict") return { ...failure, feedback: "" };

  const known = new Map([
    ...(await rig.files(problem.trees.visible)),
    ...(await rig.files(step.nodeId)),
  ]);
  const evaluator = await rig.files(problem.trees.evaluator);
  const secrets = {
    known,
    hidden: filterFiles(evaluator, (path) => !known.has(path)),
    seeds: problem.seeds,
  };
  // Scrubbed before it is cut to size, or the cut could leave half of a hidden line unrecognised.
  return {
    ...failure,
    feedback: join((text) => scrub(text.slice(-4 * limits.feedbackChars), secrets)),
  };
}
