/** Whether a rise in peak memory may pass. */
import { PEAK_MEMORY, type Problem } from "../schemas/problem.ts";

export interface Peaks {
  baselineMb: number;
  candidateMb: number;
}

/** Under a framework, faster code is run more often and more samples are kept, so more is allowed. */
const LARGE = { plain: { times: 1.5, mb: 32 }, framework: { times: 2, mb: 64 } };

/** A user who has put a limit on memory, under any name, has said what they allow. */
export function isLargeRise({ baselineMb, candidateMb }: Peaks, score: Problem["score"]): boolean {
  if (
    score.constraints.some(({ metric }) => metric === PEAK_MEMORY || /mem|rss|heap/i.test(metric))
  )
    return false;
  const { times, mb } = score.framework ? LARGE.framework : LARGE.plain;
  return candidateMb > times * baselineMb && candidateMb > baselineMb + mb;
}

export function describePeaks({ baselineMb, candidateMb }: Peaks): string {
  return `${Math.round(baselineMb)} MB → ${Math.round(candidateMb)} MB`;
}
