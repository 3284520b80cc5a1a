/**
 * Remote back ends. The contract: exit 0 with a score on the last line, or exit 1 for a candidate
 * that is wrong. Any other ending is the back end's fault, and no verdict.
 */
import { limits } from "../../../shared/base/limits.ts";
import { fill } from "../../../shared/base/template.ts";
import { keepEnd } from "../../../shared/base/text.ts";
import type { Launched } from "../../../shared/run/launch.ts";
import type { Failure, Outcome } from "../schemas/records.ts";
import { mean } from "../statistics/evidence.ts";
import { addTally } from "./confirm.ts";
import { readScore, type ScoreLine } from "./score.ts";
import { type Contender, fail, type Trial } from "./trial.ts";

/** Apart from the problem's files, or a candidate could put a module where the command would import it. */
const CANDIDATE = ".pawl/candidate";
const UNIT_MS: Record<string, number> = { ns: 1e-6, µs: 1e-3, us: 1e-3, ms: 1, s: 1_000 };

type Said = (ScoreLine & { kind: "scored"; ran: Launched }) | Failure;

/** A duel makes many calls, and would seldom finish if one fault of the back end's ended it. */
const PROXY_TRIES = 4;

export async function measureRemotely(
  trial: Trial,
  contender: Contender,
  words: readonly string[],
  seed: string,
  tries = PROXY_TRIES,
): Promise<Said> {
  for (let count = 1; ; count++) {
    const said = await call(trial, contender, words, seed);
    if (typeof said === "string" && count < tries) continue;
    if (typeof said === "string") throw new Error(said);
    // No candidate has a part in the back end's faults, so they count as the baseline's.
    const nodeId = trial.problem.trees.baseline;
    addTally(trial, { nodeId, command: "remote", launches: count, failures: count - 1, seeds: [] });
    return said;
  }
}

/** A string is the back end's own fault. */
async function call(
  trial: Trial,
  contender: Contender,
  words: readonly string[],
  seed: string,
): Promise<Said | string> {
  const { problem, files, launcher } = trial;
  const candidate = problem.scope.include.map((path) => `${CANDIDATE}/${path}`);
  const argv = fill(words, { python: "python3", candidate, seed });
  const ran = await launcher.launch({
    layers: files.withHidden.layers.filter((layer) => layer.files === files.evaluator),
    files: new Map([...contender.files].map(([path, file]) => [`${CANDIDATE}/${path}`, file])),
    argv,
    timeoutMs: problem.remote?.timeoutMs ?? problem.timeoutMs,
    resources: { memoryMb: 0, processCount: 0 },
    isOnHost: true,
  });
  const isPopcorn = /(^|\/)popcorn(-cli)?$/.test(argv[0] ?? "");
  const code = ran.ending.kind === "exited" ? ran.ending.code : undefined;
  const output = `${ran.stderr}\n${ran.stdout}`;
  // popcorn-cli exits 1 for troubles of its own, and 0 for a candidate that is wrong.
  const isWrong = isPopcorn ? code === 0 && /"passed":\s*false|❌/.test(output) : code === 1;
  if (isWrong)
    return fail(trial, contender, ran, {
      stage: "benchmark",
      cause: "exited",
      reason: "the remote back end refused it",
    });
  const line = isPopcorn
    ? readPopcorn(output, problem.score.unitMs)
    : readScore(ran.stdout, problem.score.metric);
  if (code === 0 && typeof line !== "string") return { kind: "scored", ...line, ran };
  const what = code === 0 ? line : code === undefined ? ran.ending.kind : `exited with ${code}`;
  return `${argv[0]} ${what}: ${keepEnd(output.trim(), limits.feedbackChars / 4)}`;
}

/** The ranked score if there is one, else the geometric mean of the shapes. Chi's unit is the microsecond. */
export function readPopcorn(output: string, unitMs = 1e-3): ScoreLine | string {
  const [, ranked] = /^Geomean score(?: \(public\))? on .*: (\S+) s$/m.exec(output) ?? [];
  const shapes = [...output.matchAll(/⏱\s*([\d.]+)\s*±\s*[\d.]+\s*([nµum]?s)/g)].map(
    ([, value, unit = ""]) => (Number(value) * (UNIT_MS[unit] ?? 0)) / unitMs,
  );
  const score = ranked ? (Number(ranked) * 1_000) / unitMs : Math.exp(mean(shapes.map(Math.log)));
  if (!(score > 0 && Number.isFinite(score))) return "printed no timing";
  return {
    score,
    metrics: shapes.map((time, index) => [`shape ${index + 1}`, time]),
    feedback: "",
  };
}

/** Spends one ration. */
export async function consult(trial: Trial, contender: Contender): Promise<Outcome> {
  const command = trial.problem.remote?.authority?.command ?? [];
  const read = await measureRemotely(trial, contender, command, trial.launcher.seed(), 1);
  const about = { kind: "consulted", nodeId: contender.nodeId } as const;
  return read.kind === "failed" ? { ...about, failure: read } : { ...about, score: read.score };
}
