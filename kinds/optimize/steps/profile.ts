import { isSealed } from "../schemas/problem.ts";
import type { Outcome } from "../schemas/records.ts";
import { benchmarkCommand } from "./benchmark-command.ts";
import { freshInput } from "./measure.ts";
import { PROFILER_FOLDER, profilerCommand } from "./profiler.ts";
import { type Contender, forCoders, launch, type Staging, succeeded, type Trial } from "./trial.ts";

const PROFILE_CHARS = 3_500;

export async function profile(
  trial: Trial,
  contender: Contender,
): Promise<Outcome & { kind: "profiled" }> {
  const { problem, launcher } = trial;
  const staging: Staging = {
    contender,
    seed: launcher.seed(),
    extra: await freshInput(trial),
    seesHidden: !isSealed(problem),
  };
  const { profile: words } = problem.entrypoints;
  const own = words ? staging : await withOwnProfiler(trial, contender, staging);
  if (!own) return { kind: "profiled", text: "" };
  const ran = await launch(trial, words, own);
  if (!succeeded(ran))
    return { kind: "profiled", text: "", error: ran.stderr.trim().slice(-PROFILE_CHARS) };
  const text = words ? ran.stdout || ran.stderr : withoutHiddenFiles(trial, ran.stdout);
  // Profilers put the hottest lines first.
  const start = text.trim().slice(0, PROFILE_CHARS);
  return { kind: "profiled", text: forCoders(trial, contender, start, 2 * PROFILE_CHARS) };
}

async function withOwnProfiler(
  trial: Trial,
  contender: Contender,
  staging: Staging,
): Promise<Staging | undefined> {
  const profiler = profilerCommand([...contender.files.keys()]);
  const tree = trial.problem.trees.profiler;
  if (!profiler || !tree) return undefined;
  const { argv, env } = benchmarkCommand(trial.problem, staging.seed ?? "");
  const scripts = [...(await trial.launcher.files(tree))].map(
    ([name, file]) => [`${PROFILER_FOLDER}/${name}`, file] as const,
  );
  return {
    ...staging,
    env,
    argv: [...profiler, ...argv],
    extra: new Map([...(staging.extra ?? []), ...scripts]),
    timeoutMs: 2 * trial.timeoutsMs.measure,
  };
}

function withoutHiddenFiles({ files }: Trial, report: string): string {
  const isHidden = (path: string): boolean =>
    files.hidden.has(path) || (files.setup.has(path) && !files.visibleSetup.has(path));
  const placesIn = (line: string): string[] => [
    /.* \((.+)\)$/.exec(line)?.[1] ?? "",
    /% {2}(.+?)(:\d+ {2}|$)/.exec(line)?.[1] ?? "",
  ];
  return report
    .split("\n")
    .filter((line) => !placesIn(line).some(isHidden))
    .join("\n");
}
