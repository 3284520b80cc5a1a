/** What Docker and pods share: a container that idles, and commands that clean up after themselves. */
import {
  type Ending,
  type ExecOptions,
  type FoundSandbox,
  ORPHAN_GRACE_MS,
  type SandboxSpec,
} from "./sandbox.ts";

export const UID = 1000;
export const containerEnv = { HOME: "/tmp", LANG: "C.UTF-8" };

/** CUDA's own images ask for every GPU unless they are told otherwise. */
export function launchEnv({ devices = [] }: SandboxSpec): Record<string, string> {
  const NVIDIA_VISIBLE_DEVICES = devices.map(({ uuid }) => uuid).join(",") || "void";
  return { ...containerEnv, NVIDIA_VISIBLE_DEVICES, NVIDIA_DRIVER_CAPABILITIES: "compute,utility" };
}

/** Ends every process that UID may signal. That leaves the caller and the container's own. */
export const SWEEP = "kill -s KILL -- -1 2>/dev/null";

export function containerLabels(
  owner: string,
  { runId = "", attemptId }: SandboxSpec,
): Record<string, string> {
  return { "pawl.owner": owner, "pawl.run": runId, "pawl.attempt": attemptId };
}

export function foundBy(id: string, labels: Record<string, string> = {}): FoundSandbox {
  return { id, runId: labels["pawl.run"] ?? "", attemptId: labels["pawl.attempt"] ?? "" };
}

export function assignments(env: ExecOptions["env"] = {}): string[] {
  return Object.entries(env).map(([name, value]) => `${name}=${value}`);
}

/**
 * A script that runs its arguments and then sweeps, which also ends any hold on the output streams.
 * The timer is for when Pawl has been killed.
 */
export function runThenSweep(timeoutMs: number): string {
  const seconds = Math.ceil((timeoutMs + ORPHAN_GRACE_MS) / 1000);
  return `(sleep ${seconds} && ${SWEEP}) >/dev/null 2>&1 &
(exec "$@"); code=$?; ${SWEEP}; exit $code`;
}

/** Whether the sweep is known to have run. A command can kill the shell that would have run it. */
export function wasSwept(ending: Ending | undefined): boolean {
  return ending?.kind === "exited" && ending.code <= 128;
}
