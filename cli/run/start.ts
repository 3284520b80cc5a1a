/** From a loaded run file to a run directory on this machine. */

import { resolve } from "node:path";
import { kinds } from "../../kinds/index.ts";
import { createRun } from "../../services/scheduler/main.ts";
import { errorMessage, hasCode, InputError } from "../../shared/base/errors.ts";
import { blobReader } from "../../shared/base/trees.ts";
import type { LoadedRun } from "../../shared/config/loaded-run.ts";
import { newRunId } from "../../shared/ledger/directory.ts";
import { findKind } from "../../shared/run/kind.ts";
import type { Asked } from "../../shared/sandbox/choose.ts";
import { whileSaying } from "../io/activity.ts";
import { loadEarlierRuns } from "./earlier-runs.ts";
import { preflight, type Ready } from "./preflight.ts";
import { addressesFromVariables } from "./providers.ts";

export async function start(
  loaded: LoadedRun,
  { runsDir, sandbox = "auto" }: { runsDir: string; sandbox?: Asked },
): Promise<{ dir: string; ready: Ready }> {
  const { kind, problem, settings, problemDir, places } = loaded;
  const { earlierRuns, blobs } = loadEarlierRuns(loaded, runsDir);
  const started = {
    runId: newRunId(loaded.name),
    kind,
    problem,
    settings,
    legacies: earlierRuns,
    origin: { problemDir, places, addresses: addressesFromVariables(settings) },
  };
  const ready = await whileSaying(
    "preparing the sandbox",
    preflight(
      { ...started, kind: findKind(kinds, kind) },
      resolve(runsDir, started.runId),
      sandbox,
      blobReader(loaded.blobs),
    ),
  );
  try {
    return {
      ready,
      dir: await createRun(kinds, runsDir, { ...started, sandbox: ready.choice }, [
        ...loaded.blobs,
        ...blobs,
      ]),
    };
  } catch (error) {
    if (!hasCode(error, "EACCES", "ENOTDIR", "EEXIST", "EROFS", "ENOENT")) throw error;
    throw new InputError(
      `cannot keep runs in ${runsDir}: ${errorMessage(error)}. Choose another --runs-dir.`,
    );
  }
}
