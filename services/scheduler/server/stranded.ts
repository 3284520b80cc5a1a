/** Tasks that nothing in the fleet can take. Without this, a run would wait for them in silence. */
import { describeNeed, parseGpuQueue } from "../../../shared/devices/devices.ts";
import type { Draft } from "../../../shared/events/events.ts";
import type { Member } from "../../../shared/fleet/roster.ts";
import { parseWorkerQueue } from "../../../shared/queue/names.ts";
import type { RunState } from "../../../shared/run/kind.ts";
import { chooseQueue } from "../dispatcher.ts";

/** The oldest waiting task of each such queue. `members` is undefined while Redis is not answering. */
export function strandedTasks(
  state: RunState,
  members: Member[] | undefined,
): (Draft & { taskId: string })[] {
  const served = new Set([
    "seat",
    ...(members ?? []).flatMap(({ lanes: queueNames }) => queueNames),
  ]);
  const waiting = [...state.tasks.values()].filter(({ isLeased }) => !isLeased);
  return [...Map.groupBy(waiting, (task) => chooseQueue(state, task))].flatMap(
    ([queueName, [task]]) =>
      task && !served.has(queueName)
        ? [
            {
              type: "task.stranded",
              taskId: task.id,
              reason: members ? describeLack(queueName) : "Redis is not answering",
            } as const,
          ]
        : [],
  );
}

function describeLack(queueName: string): string {
  const worker = parseWorkerQueue(queueName);
  const key = worker?.keyVariable;
  const need = parseGpuQueue(queueName);
  if (need) return `no evaluator has ${describeNeed(need)} in good health`;
  if (queueName === "remote") return "no evaluator was started with --remote";
  if (key) return `no worker holds ${key}. Give one that key, and name it in its PAWL_KEYS`;
  return `the fleet has no ${worker ? "worker" : "evaluator"}`;
}
