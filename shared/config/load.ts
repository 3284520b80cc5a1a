/** Any run file. */
import { resolve } from "node:path";
import { z } from "zod";
import { type LoadedRun, loadRunFile } from "../kinds/optimize/load/run-file.ts";
import { runKind } from "./schemas.ts";
import { Source } from "./source.ts";

const Kinded = z.looseObject({ kind: runKind });

export interface LoadOptions {
  /** Nothing is fetched, so a run whose source is on the web is loaded without it. */
  isOffline?: boolean;
  /** Where earlier runs are, for a kind that learns from them unasked. */
  runsDir?: string;
  say?: (line: string) => void;
}

export async function loadRun(path: string, options: LoadOptions = {}): Promise<LoadedRun> {
  const source = new Source(resolve(path));
  const kind = source.peek("kind");
  const isMission = kind === undefined && source.peek("paper") !== undefined;
  // Which keys are right depends on the kind, so a wrong one is the only fault worth naming.
  const named = kind === undefined ? undefined : source.parse(Kinded, () => undefined).kind;
  switch (isMission ? "verify" : named) {
    case "verify":
      return (await import("../kinds/verify/load/run-file.ts")).loadVerifyFile(
        path,
        source,
        isMission,
        options,
      );
    case "explore":
      return (await import("../kinds/explore/load/run-file.ts")).loadExploreFile(
        path,
        source,
        options,
      );
    default:
      return loadRunFile(path, source);
  }
}
