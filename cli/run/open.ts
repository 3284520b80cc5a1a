/** A run as the commands see it: a directory here, or a run on a fleet's scheduler. */

import { writeFileSync } from "node:fs";
import type { Decision, Override } from "../../shared/events/events.ts";
import { findRun, isOwned, runPaths } from "../../shared/ledger/directory.ts";
import type { Halt } from "../../shared/run/halt.ts";
import type { Attempt, RunState } from "../../shared/run/state.ts";
import { localPlace, type Place, readState } from "../io/summary.ts";

export interface Where {
  runsDir: string;
  server?: string | undefined;
}

export interface RunHandle extends Place {
  isLive(): Promise<boolean>;
  state(): Promise<RunState>;
  /** The run's directory or, for as long as this is held, a copy of it. */
  files(): Promise<Disposable & { dir: string }>;
  steering(): Promise<string>;
  /** Gives the text that will then be in force. */
  steer(text: string, isReplacing: boolean): Promise<string>;
  halt(how: Halt): Promise<void>;
  decide(nodeId: string, decision: Decision, reason?: string): Promise<void>;
  override(override: Override): Promise<void>;
  visit(attempt: Attempt, path: "/seat" | "/tool", body: string): Promise<string>;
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
      void (await scheduler()).leaveDecision(dir, nodeId, decision, reason),
    override: async (override) => (await scheduler()).leaveOverride(dir, readState(dir), override),
    visit: async ({ socket }, path, body) =>
      (await import("../../shared/protocol/join.ts")).callSession(`${socket}`, path, body),
  };
}
