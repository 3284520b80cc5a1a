/** Finds the run that a command names, here or on a fleet's scheduler. */

import { writeFileSync } from "node:fs";
import { findRun, isOwned, runPaths } from "../../shared/ledger/directory.ts";
import type { RunHandle } from "../io/run-handle.ts";
import { localPlace, readState } from "../io/summary.ts";

export interface Where {
  runsDir: string;
  server?: string | undefined;
}

/** A command that only reads does not wait for this to load. */
const scheduler = (): Promise<typeof import("../../services/scheduler/main.ts")> =>
  import("../../services/scheduler/main.ts");

export async function openRun(id: string, { runsDir, server }: Where): Promise<RunHandle> {
  if (server) return new (await import("../remote/remote-run.ts")).RemoteRun(server, id);
  const dir = findRun(id, runsDir);
  return {
    ...localPlace(dir),
    isLive: async () => isOwned(dir),
    state: async () => readState(dir),
    files: async () => ({ dir, [Symbol.dispose]() {} }),
    steering: async () => (await scheduler()).readSteeringFile(dir),
    steer: async (text, isReplacing) => (await scheduler()).writeSteering(dir, text, isReplacing),
    halt: async (how) => writeFileSync(runPaths(dir)[how], ""),
    decide: async (nodeId, decision, reason) =>
      (await scheduler()).submitDecision(dir, () => readState(dir), { nodeId, decision, reason }),
    override: async (override) => (await scheduler()).leaveOverride(dir, readState(dir), override),
    visit: async ({ socket }, path, body) =>
      (await import("../../shared/protocol/join.ts")).callSession(`${socket}`, path, body),
  };
}
