/** `run` and `resume`. */
import { resolve } from "node:path";
import { createRun, type OwnedRun, ownRun, resumeRun } from "../../services/scheduler/main.ts";
import { type LoadedRun, loadRunFile } from "../../shared/config/run-file.ts";
import { displayPath } from "../../shared/config/source.ts";
import { hasCode, InputError, messageOf } from "../../shared/errors.ts";
import type { SandboxChoice } from "../../shared/ledger/events.ts";
import { limits } from "../../shared/limits.ts";
import { toNanoUsd } from "../../shared/money.ts";
import { findRun, newRunId } from "../../shared/run/directory.ts";
import { addBudget, type Settings } from "../../shared/run/settings.ts";
import type { RunState } from "../../shared/run/state.ts";
import { runEmbedded } from "../embedded.ts";
import { loadLegacies } from "../legacies.ts";
import { type Result, say } from "../output.ts";
import { missingKeys, preflight, type Ready } from "../preflight.ts";
import { progressLine } from "../progress.ts";
import { nextStep, readState, summaryResult } from "../summary.ts";

interface Options {
  runsDir: string;
  sandbox?: SandboxChoice["asked"];
  redis?: string;
}

export async function run(file: string, options: Options & { goal?: string }): Promise<Result> {
  const loaded = load(file);
  if (options.goal !== undefined) loaded.settings.goal = goalOf(options.goal);
  await checkReach(loaded.settings, loaded.places, options);
  const { dir, ready } = await start(loaded, options);
  using owned = await ownRun(dir);
  say(`run: ${displayPath(dir)}`);
  return await follow(owned, ready, options);
}

export async function resume(
  id: string,
  options: Options & { addBudget?: number; config?: string },
): Promise<Result> {
  using owned = await ownRun(findRun(id, options.runsDir));
  const { state } = owned;
  const loaded = options.config === undefined ? undefined : load(options.config);
  if (loaded && loaded.problem.trees.evaluator !== state.problem.trees.evaluator) {
    say(
      "note: the problem has changed since the run started. The run keeps the one that it froze.",
    );
  }
  // A goal from the command line is in no file, and stays unless the new file has one.
  const chosen = { ...(loaded?.settings ?? state.settings) };
  chosen.goal ??= state.settings.goal;
  const settings = addBudget(chosen, toNanoUsd(options.addBudget ?? 0));
  await checkReach(settings, loaded?.places ?? state.origin.places, options);
  const ready = await preflight(
    { ...state, settings },
    owned.dir,
    options.sandbox ?? lastChoice(state.sandbox),
  );
  say(`resuming ${displayPath(owned.dir)}`);
  const isChanged = loaded !== undefined || options.addBudget !== undefined;
  const change = { sandbox: ready.choice, settings: isChanged ? settings : undefined };
  return await follow(owned, ready, options, () => resumeRun(owned, change, loaded?.blobs));
}

/** The same sandbox again. An unisolated one that nobody asked for must earn its place afresh. */
function lastChoice({ asked, used }: SandboxChoice): SandboxChoice["asked"] {
  return used === "none" ? asked : used;
}

function goalOf(typed: string): string | undefined {
  if (typed.length <= limits.steeringChars) return typed.trim() || undefined;
  throw new InputError(`--goal may have at most ${limits.steeringChars} characters. Shorten it.`);
}

function load(file: string): LoadedRun {
  const loaded = loadRunFile(file);
  for (const notice of loaded.notices) say(`note: ${notice}`);
  return loaded;
}

export async function start(
  loaded: LoadedRun,
  options: Options,
): Promise<{ dir: string; ready: Ready }> {
  const { kind, problem, settings, problemDir, places } = loaded;
  const { legacies, blobs } = loadLegacies(loaded, options.runsDir);
  const started = {
    legacies: legacies.length > 0 ? legacies : undefined,
    runId: newRunId(loaded.name),
    kind,
    problem,
    settings,
    origin: { problemDir, places },
  };
  const ready = await preflight(
    started,
    resolve(options.runsDir, started.runId),
    options.sandbox ?? "auto",
  );
  try {
    return {
      ready,
      dir: await createRun(options.runsDir, { ...started, sandbox: ready.choice }, [
        ...loaded.blobs,
        ...blobs,
      ]),
    };
  } catch (error) {
    if (!hasCode(error, "EACCES", "ENOTDIR", "EEXIST", "EROFS", "ENOENT")) throw error;
    throw new InputError(
      `cannot keep runs in ${options.runsDir}: ${messageOf(error)}. Choose another --runs-dir.`,
    );
  }
}

async function checkReach(
  settings: Settings,
  places: Record<string, string>,
  { redis }: Options,
): Promise<void> {
  const missing = missingKeys(settings, places);
  if (missing.length > 0) throw new InputError(missing.join("\n"));
  if (redis !== undefined) await (await import("../../shared/queue/bullmq.ts")).checkRedis(redis);
}

async function follow(
  owned: OwnedRun,
  ready: Ready,
  options: Options,
  begin?: () => void,
): Promise<Result> {
  let { state } = owned;
  reportProgress(owned);
  try {
    begin?.();
    await runEmbedded(owned, ready, options.redis);
  } catch (error) {
    // The failure may be that nothing can be written, so only this summary is sure to hold it.
    state = { ...readState(owned.dir), ending: { status: "failed", reason: messageOf(error) } };
  }
  blameInput(state);
  const result = summaryResult(state, owned.dir, false);
  const isFailed = ["failed", "stalled"].includes(result.json.status);
  if (isFailed) say(`error: ${result.json.stop_reason}`);
  say(`${nextStep(result.json, state)}\n`);
  return { ...result, exitCode: isFailed ? 1 : 0 };
}

export function reportProgress(owned: OwnedRun): void {
  owned.listeners.add((event) => {
    const line = progressLine(owned.state, event);
    if (line) say(line);
  });
}

/** Throws if the run ended because one of the user's entrypoints failed on the user's own files. */
export function blameInput({ ending, origin }: RunState): void {
  if (!ending?.blame) return;
  const fix = "Mend the command or the starting candidate; pawl validate checks them again.";
  throw new InputError(`${origin.places[ending.blame]}: ${ending.reason}\n${fix}`);
}
