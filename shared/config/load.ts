/** Loads any run file. A kind's loader is imported only when a file of that kind is met. */
import { resolve } from "node:path";
import { z } from "zod";
import type { KindName, Problem } from "../events/records.ts";
import type { Settings } from "../events/settings.ts";
import { runKind } from "./schemas/common.ts";
import { Source } from "./source.ts";

export interface LoadedRun<Frozen extends Problem = Problem> {
  name: string;
  kind: KindName;
  problem: Frozen;
  problemDir: string;
  settings: Settings;
  blobs: Buffer[];
  notices: string[];
  /** `file:line: key`, for whatever may later be found at fault. */
  places: Record<string, string>;
  /** Each earlier run as it was named, and the place that the name would be beside the run file. */
  learnFrom: { where: string; run: string; besideFile: string }[];
}

export interface LoadOptions {
  /** Nothing is fetched, so a run whose source is on the web is loaded without it. */
  isOffline?: boolean;
  /** Where earlier runs are, for a kind that learns from them unasked. */
  runsDir?: string;
  say?: (line: string) => void;
}

/** What a kind's `load/run-file.ts` exports. */
interface Loader {
  loadRunFile(path: string, source: Source, options: LoadOptions): LoadedRun | Promise<LoadedRun>;
}

const loaders: Record<KindName, () => Promise<Loader>> = {
  optimize: () => import("../../kinds/optimize/load/run-file.ts"),
  verify: () => import("../../kinds/verify/load/run-file.ts"),
  explore: () => import("../../kinds/explore/load/run-file.ts"),
};

export async function loadRun(path: string, options: LoadOptions = {}): Promise<LoadedRun> {
  const source = new Source(resolve(path));
  const { loadRunFile } = await loaders[detectKind(source)]();
  return loadRunFile(path, source, options);
}

/** Which keys are right depends on the kind, so a wrong one is the only fault worth naming. */
function detectKind(source: Source): KindName {
  if (source.peek("kind") !== undefined) return source.parse(z.looseObject({ kind: runKind })).kind;
  // Chandra's mission.json names a paper, and no kind.
  return source.peek("paper") === undefined ? "optimize" : "verify";
}
