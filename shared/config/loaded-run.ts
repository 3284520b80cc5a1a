/** What a kind's loader makes of a run file. */
import type { BaseProblem } from "../events/problem.ts";
import type { Settings } from "../events/settings.ts";

export interface LoadedRun<Frozen extends BaseProblem = BaseProblem> {
  name: string;
  kind: string;
  problem: Frozen;
  problemDir: string;
  settings: Settings;
  blobs: Buffer[];
  notices: string[];
  /** `file:line: key`, for whatever may later be found at fault. */
  places: Record<string, string>;
  /** Each earlier run as it was named, and the place that the name would be beside the run file. */
  learnFrom?: { where: string; run: string; besideFile: string }[];
}

export interface LoadOptions {
  /** Nothing is fetched, so a run whose source is on the web is loaded without it. */
  isOffline?: boolean;
  /** Where earlier runs are, for a kind that learns from them unasked. */
  runsDir?: string;
  say?: (line: string) => void;
}
