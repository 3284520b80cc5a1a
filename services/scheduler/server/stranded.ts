/** Tasks that nothing in the fleet can take. Without this, a run would wait for them in silence. */
import { describeNeed, needOf } from "../../../shared/devices/devices.ts";
import type { Member } from "../../../shared/fleet/roster.ts";
import { parseWorkerLane } from "../../../shared/lanes.ts";
import type { Draft } from "../../../shared/ledger/events.ts";
import type { RunState } from "../../../shared/run/state.ts";
import { laneOf } from "../dispatcher.ts";

/** The oldest waiting task of each such lane. `members` is undefined while Redis is not answering. */
export function strandedTasks(
  state: RunState,
  members: Member[] | undefined,
): (Draft & { taskId: string })[] {
  const served = new Set(["seat", ...(members ?? []).flatMap(({ lanes }) => lanes)]);
  const waiting = [...state.tasks.values()].filter(({ isLeased }) => !isLeased);
  return [...Map.groupBy(waiting, (task) => laneOf(state, task))].flatMap(([lane, [task]]) =>
    task && !served.has(lane)
      ? [
          {
            type: "task.stranded",
            taskId: task.id,
            reason: members ? lackOf(lane) : "Redis is not answering",
          } as const,
        ]
      : [],
  );
}

function lackOf(lane: string): string {
  const worker = parseWorkerLane(lane);
  const key = worker?.keyVariable;
  const need = needOf(lane);
  if (need) return `no evaluator has ${describeNeed(need)} in good health`;
  if (lane === "remote") return "no evaluator was started with --remote";
  if (key) return `no worker holds ${key}. Give one that key, and name it in its PAWL_KEYS`;
  return `the fleet has no ${worker ? "worker" : "evaluator"}`;
}
