/** The smallest patch that keeps the last champion's gain, in the project's own format. */
import { changedFiles, type Files, filterFiles, isSameFile } from "../../../shared/base/files.ts";
import { limits } from "../../../shared/base/limits.ts";
import { treeHash } from "../../../shared/base/trees.ts";
import type { Hunk } from "../behaviour/diff.ts";
import { listPieces, withoutHunks } from "../behaviour/pieces.ts";
import type { Trimmed } from "../schemas/comparison.ts";
import { findBreach } from "../statistics/constraints.ts";
import { advantage } from "../statistics/evidence.ts";
import { isWorthKeeping } from "../statistics/worth.ts";
import { check } from "./check.ts";
import { measure, measurePair } from "./measure.ts";
import { build } from "./prepare.ts";
import {
  type Contender,
  launch,
  loadContender,
  type Reading,
  succeeded,
  type Trial,
  withBuild,
} from "./trial.ts";

const MOST = { hunks: 12, launches: 60 };

export async function trim(trial: Trial, champion: Contender): Promise<Trimmed> {
  const { launcher, files } = trial;
  const endMs = launcher.nowMs() + (trial.trimMs ?? Number.POSITIVE_INFINITY);
  const pieces = listPieces(files.baseline, champion.files);
  const hunks = { total: pieces.length, tried: 0, dropped: 0 };
  let best: { files: Files; score?: number | undefined } = champion;
  let undone: Hunk[] = [];
  // From the end, so that a helper or an import is tried after the code that needed it.
  for (const piece of pieces.toReversed().slice(0, MOST.hunks)) {
    const isLast = hunks.dropped === pieces.length - 1;
    if (isLast || trial.launches >= MOST.launches || launcher.nowMs() > endMs) break;
    hunks.tried += 1;
    const without = withoutHunks(files.baseline, champion.files, [...undone, ...piece]);
    const reading = await scoreIfAsGood(trial, champion, without);
    if (!reading) continue;
    hunks.dropped += 1;
    undone = [...undone, ...piece];
    best = { files: without, score: reading.score };
  }

  const formatted = await format(trial, { ...champion, files: best.files });
  // Where the text itself is scored, its layout counts.
  if (formatted && formatted !== best.files && champion.figures?.isExact) {
    const reading = await scoreIfAsGood(trial, champion, formatted);
    if (reading) best = { files: formatted, score: reading.score };
  } else if (formatted) best = { ...best, files: formatted };
  const isChanged = best.files !== champion.files;
  return {
    kind: "trimmed",
    tree: isChanged ? launcher.store(best.files) : undefined,
    score: champion.figures?.isExact ? best.score : undefined,
    hunks,
    isFormatted: formatted === best.files || undefined,
    lint: await lint(trial, { ...champion, files: best.files }),
  };
}

/** A reading of these files, if they score as well as the champion and pass the check. */
async function scoreIfAsGood(
  trial: Trial,
  champion: Contender,
  files: Files,
): Promise<Reading | undefined> {
  const { entrypoints, score } = trial.problem;
  const draft = { ...champion, nodeId: treeHash(files), files, hasOneTry: true };
  const made = entrypoints.build ? await build(trial, draft) : undefined;
  if (made?.kind === "failed") return undefined;
  const contender = withBuild(draft, made?.files);
  const reading = await measureIfAsGood(trial, contender, champion);
  if (!reading || findBreach(score.constraints, reading.metrics, trial.baseline?.figures?.metrics))
    return undefined;
  return (await check(trial, contender)).kind === "checked" ? reading : undefined;
}

async function measureIfAsGood(
  trial: Trial,
  draft: Contender,
  champion: Contender,
): Promise<Reading | undefined> {
  const { direction } = trial.problem.score;
  if (champion.figures?.isExact) {
    const reading = await measure(trial, draft, trial.launcher.seed());
    const isAsGood =
      reading.kind === "reading" &&
      advantage(reading.score, champion.figures.score, direction) >= 0;
    return isAsGood ? reading : undefined;
  }
  for (const losses: number[] = []; ; ) {
    const pair = await measurePair(trial, draft, champion);
    if (pair.kind !== "paired") return undefined;
    losses.push(advantage(pair.champion.score, pair.challenger.score, direction));
    const isEarning = isWorthKeeping(losses, trial.noise.spread, trial.gain);
    if (isEarning !== undefined) return isEarning ? undefined : pair.challenger;
  }
}

/** Undefined if there is no formatter, or it failed. A file that was not in its format is left alone, or the patch would grow. */
async function format(trial: Trial, contender: Contender): Promise<Files | undefined> {
  const words = trial.problem.entrypoints.format;
  if (!words) return undefined;
  const changed = changedFiles(trial.files.baseline, contender.files);
  const rewritten = async (each: Contender): Promise<Files | undefined> => {
    const keep = { paths: (path: string) => changed.has(path), limit: limits.candidate };
    const ran = await launch(trial, words, {
      contender: each,
      seesHidden: false,
      keep,
      timeoutMs: trial.timeoutsMs.check,
    });
    const isNew = (path: string, file: Parameters<typeof isSameFile>[0]): boolean =>
      file?.mode === each.files.get(path)?.mode && !isSameFile(each.files.get(path), file);
    return succeeded(ran) ? filterFiles(ran.kept, isNew) : undefined;
  };
  const own = await rewritten(contender);
  if (!own?.size) return own && contender.files;
  const untidy = await rewritten(await loadContender(trial, trial.baseline));
  const tidied = filterFiles(own, (path) => untidy !== undefined && !untidy.has(path));
  return tidied.size > 0 ? new Map([...contender.files, ...tidied]) : undefined;
}

async function lint(trial: Trial, contender: Contender): Promise<Trimmed["lint"]> {
  const words = trial.problem.entrypoints.lint;
  if (!words) return undefined;
  const passes = async (each: Contender): Promise<boolean> =>
    succeeded(
      await launch(trial, words, {
        contender: each,
        seesHidden: true,
        timeoutMs: trial.timeoutsMs.check,
      }),
    );
  if (await passes(contender)) return "passes";
  return (await passes(await loadContender(trial, trial.baseline)))
    ? "fails"
    : "fails on the baseline too";
}
