/** A run as the commands see it: a directory here, or a run on a fleet's scheduler. */
import { writeFileSync } from "node:fs";
import {
  leaveDecision,
  leaveOverride,
  readSteeringFile,
  writeSteering,
} from "../services/scheduler/main.ts";
import type { Decision, Override } from "../shared/ledger/events.ts";
import { findRun, isOwned, runPaths } from "../shared/run/directory.ts";
import type { Attempt, RunState } from "../shared/run/state.ts";
import { visitSeat } from "../shared/seat.ts";
import { type Place, placeOf, readState } from "./summary.ts";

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
  halt(how: "pause" | "stop"): Promise<void>;
  decide(nodeId: string, decision: Decision, reason?: string): Promise<void>;
  override(override: Override): Promise<void>;
  visit(attempt: Attempt, path: "/seat" | "/tool", body: string): Promise<string>;
}

export async function openRun(id: string, { runsDir, server }: Where): Promise<RunHandle> {
  if (server) return new (await import("./remote/remote-run.ts")).RemoteRun(server, id);
  const dir = findRun(id, runsDir);
  return {
    ...placeOf(dir),
    isLive: async () => isOwned(dir),
    state: async () => readState(dir),
    files: async () => ({ dir, [Symbol.dispose]() {} }),
    steering: async () => readSteeringFile(dir),
    steer: async (text, isReplacing) => writeSteering(dir, text, isReplacing),
    halt: async (how) => writeFileSync(runPaths(dir)[how], ""),
    decide: async (nodeId, decision, reason) => void leaveDecision(dir, nodeId, decision, reason),
    override: async (override) => leaveOverride(dir, readState(dir), override),
    visit: ({ socket }, path, body) => visitSeat(`${socket}`, path, body),
  };
}
