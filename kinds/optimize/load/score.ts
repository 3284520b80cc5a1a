/** What a problem's `score` section means: which way is better, and whether it depends on speed. */
import type { Source } from "../../../shared/config/source.ts";
import type { Problem } from "../schemas/problem.ts";
import type { ProblemFile } from "./problem-folder/schema.ts";

const UNIT_MS = { ns: 1e-6, us: 1e-3, ms: 1, s: 1_000 };
const UNIT_NAMES: [RegExp, keyof typeof UNIT_MS][] = [
  [/^(ns|nanos(econds?)?)$/, "ns"],
  [/^(us|µs|micros(econds?)?)$/, "us"],
  [/^(ms|millis(econds?)?)$/, "ms"],
  [/^(s|secs?|seconds?)$/, "s"],
];
const DURATION = /(^|[_\s-])((run|wall|cpu)?time|latency|duration|elapsed)([_\s-]|$)/i;
const RATE = /per[_\s-]?[mun]?s|\/[mun]?s|throughput|speed|flops|bandwidth|(^|[_\s-])[qftri]ps$/i;

/** A noisy gain in speed under this is as likely to come from memory layout as from the edit. */
const TIMED_MIN_GAIN_PCT = 1;

export function readScoring(
  source: Source,
  { score, promote_margin_pct }: ProblemFile,
): { score: Problem["score"]; timing: Problem["sandbox"]["timing"] } {
  const isClock = score.source === "clock";
  const isRate = RATE.test(score.unit ?? score.metric);
  const word = (score.unit ?? score.metric.split(/[_\s-]/).at(-1) ?? "").toLowerCase();
  const unit =
    UNIT_NAMES.find(([pattern]) => !isRate && pattern.test(word))?.[1] ??
    (isClock ? "ms" : undefined);
  const isDuration =
    unit !== undefined || (!isRate && score.unit === undefined && DURATION.test(score.metric));
  const isTimed = score.timed ?? (isDuration || isRate || score.cores !== undefined);

  const key = ["score", "direction"];
  if (!score.direction && !isDuration)
    throw source.fault(key, `missing. Say whether to minimize or maximize ${score.metric}.`);
  if (!score.direction)
    source.notice(key, `not given. ${score.metric} is a duration, so it is minimized.`);
  if (isClock && score.direction === "maximize")
    throw source.fault(key, "the clock gives a duration, so it must be minimize.");
  if (score.repeats !== undefined) {
    source.notice(
      ["score", "repeats"],
      "accepted, but has no effect: the gate makes as many launches as each verdict needs",
    );
  }
  const direction = score.direction ?? "minimize";
  const constraints = Object.entries(score.constraints).map(([metric, bounds]) => ({
    metric,
    min: bounds.min,
    max: bounds.max,
    maxIncreasePct: bounds.max_increase_pct,
    maxDecreasePct: bounds.max_decrease_pct,
  }));
  const minGainPct = score.min_gain_pct ?? promote_margin_pct ?? (isTimed ? TIMED_MIN_GAIN_PCT : 0);
  return {
    score: {
      metric: score.metric,
      direction,
      source: score.source,
      unitMs: unit && direction === "minimize" ? UNIT_MS[unit] : undefined,
      margin: Math.log1p(Math.max(0, minGainPct) / 100),
      constraints,
    },
    timing: isTimed ? { cores: score.cores } : undefined,
  };
}
