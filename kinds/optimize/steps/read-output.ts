/** From what a benchmark or a judge left behind to its score, by whichever route the problem has. Pure. */

import type { Files } from "../../../shared/base/files.ts";
import { listed, oneLine } from "../../../shared/base/text.ts";
import { frameworks, RESULTS_FOLDER } from "../frameworks/index.ts";
import type { FrameworkName } from "../schemas/problem.ts";
import type { Failure } from "../schemas/records.ts";
import { type Case, geometricMean, medianByName } from "../statistics/cases.ts";
import { findMatches, lastLine, type Printed, readScore } from "./score.ts";
import type { StepInput } from "./step-input.ts";

export interface Output {
  stdout: string;
  stderr: string;
  kept: Files;
}

export type Read = Printed & { cases?: Case[] };

/** `reason` follows the command's name in a sentence, and is safe for any coder. `detail` may not be. */
export interface Unread {
  cause: Failure["cause"];
  reason: string;
  detail?: string | undefined;
}

type Known = Pick<StepInput, "problem" | "baseline" | "habits">;

const NAME_CHARS = 200;

export function readOutput(known: Known, { stdout, stderr, kept }: Output): Read | Unread {
  const { framework, pattern, metric, cases, unitMs = 1e-6 } = known.problem.score;
  if (framework) {
    const timings = readFramework(framework, stdout, kept);
    if (timings.length > 0)
      return scoreCases(
        known,
        timings.map(([name, ns]) => [name, ns / (unitMs * 1e6)]),
      );
    const reason = `left no results of ${framework}. If a script starts ${framework}, have it pass its arguments on, or give that command itself`;
    const detail = cases && `Or no case has one of these in its name: ${listed(cases)}`;
    return { cause: "no-score", reason, detail };
  }
  if (pattern === undefined) {
    const usesMetricLines = known.baseline && known.habits?.usesMetricLines === true;
    const read = readScore(stdout, metric, usesMetricLines);
    return typeof read === "string" ? { cause: "no-score", reason: read } : read;
  }
  const matches = findMatches(`${stdout}\n${stderr}`, pattern);
  const [name, score] = matches.at(-1) ?? [];
  if (name) return scoreCases(known, matches);
  if (score === undefined || Number.isNaN(score))
    return { cause: "no-score", reason: `printed no finite number that score.pattern matches` };
  return { score, metrics: [], feedback: "", scoreCount: matches.length };
}

/** Results that cannot be parsed are no results: a candidate may have spoilt them. */
function readFramework(name: FrameworkName, stdout: string, kept: Files): Case[] {
  const files = new Map(
    [...kept].map(([path, file]) => [path.slice(RESULTS_FOLDER.length + 1), file]),
  );
  try {
    return frameworks[name].read({ stdout, files });
  } catch {
    return [];
  }
}

/** The baseline settles which cases there are, so that none can be dropped from the mean or added to it. */
function scoreCases({ problem, baseline }: Known, found: Case[]): Read | Unread {
  const { cases: picked = [""] } = problem.score;
  const named = found.map(([name, value]): Case => [oneLine(name, NAME_CHARS), value]);
  const all = medianByName(named);
  const measured = new Map(all.filter(([, value]) => value > 0 && Number.isFinite(value)));
  const names = [...measured.keys()];
  const wanted =
    baseline?.figures?.cases?.map(([name]) => name) ??
    names.filter((name) => picked.some((text) => name.includes(text)));

  const unmatched = picked.find((text) => !wanted.some((name) => name.includes(text)));
  if (unmatched !== undefined) {
    const reason = unmatched ? `has no case with "${unmatched}" in its name` : "measured no case";
    return { cause: "lost-case", reason, detail: `Its cases: ${listed(names, 40) || "none"}` };
  }
  const lost = wanted.filter((name) => !measured.has(name));
  if (lost.length > 0) {
    const reason = `gave no result above zero for ${lost.length} of its ${wanted.length} cases`;
    return { cause: "lost-case", reason, detail: `Missing: ${listed(lost)}` };
  }
  const cases = wanted.map((name): Case => [name, measured.get(name) ?? 0]);
  const scoreCount = named.filter(([name]) => wanted.includes(name)).length;
  const score = geometricMean(cases.map(([, value]) => value));
  return { score, cases, metrics: [], feedback: "", scoreCount };
}

/** A judge's log may quote the candidate's output, so a score there cannot be told from the judge's own. */
export function readJudge(known: Known, output: Output): Read | Unread {
  const read = readOutput(known, output);
  if ("cause" in read || read.cases || read.scoreCount === 1) return read;
  const last = readOutput(known, { ...output, stdout: lastLine(output.stdout), stderr: "" });
  const reason = "printed several scores, and none on its last line";
  return "cause" in last ? { cause: "no-score", reason } : read;
}
