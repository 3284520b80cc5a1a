/** What becomes of a coder that cannot go on as it is. Pure. */
import type { CoderStop, Draft, Iteration } from "../../shared/events/events.ts";
import {
  coderModels,
  findCoder,
  modelName,
  ownModel,
  withModel,
} from "../../shared/events/settings.ts";
import type { RunState } from "../../shared/run/kind.ts";
import { chargedTo } from "../../shared/run/spend.ts";
import { coderState, findCoderAttempt } from "../../shared/run/state.ts";
import { whyUnusable } from "../../shared/run/unusable.ts";
import { whySpent } from "../../shared/run/work.ts";

const MOST_REFUSALS = 3;

/**
 * A coder that has other models loses only the one that failed. A fault of the vendor's suspends it,
 * so that its other coders are refused their next call.
 */
export function stopCoder(state: RunState, work: Iteration, coderStop: CoderStop): Draft[] {
  const { epoch, settings } = state;
  const { coderId } = work;
  const { cause, reason } = coderStop;
  const stopped: Draft = { type: "coder.retired", epoch, coderId, ...coderStop };
  const coder = findCoder(settings, coderId);
  const model = coder && ownModel(withModel(coder, work.model));
  if (!coder || !model) return [stopped];

  const lost = [...coderState(state, coderId).droppedModels, modelName(model)];
  const hasOthers = coderModels(coder).some((other) => !lost.includes(modelName(other)));
  return [
    ...(cause === "vendor"
      ? [{ type: "vendor.benched", epoch, vendor: model.vendor, reason } as const]
      : []),
    hasOthers
      ? { type: "model.dropped", epoch, coderId, model: modelName(model), reason }
      : stopped,
  ];
}

export function outage({ spend }: RunState, model: string | undefined, reason: string): Draft[] {
  return model
    ? [{ type: "model.down", model, tokens: chargedTo(spend, `model:${model}`).tokens, reason }]
    : [];
}

/** A coder whose model has never once been of use is not paid to go on. */
export function unusableCoder(state: RunState): Draft | undefined {
  const { epoch, settings, unusable } = state;
  for (const [coderId, { count, latest }] of unusable) {
    const most = latest === "refused" ? MOST_REFUSALS : settings.policies.idleIterations;
    if (count < most || coderState(state, coderId).stop || findCoderAttempt(state, coderId))
      continue;
    const reason = whyUnusable(state, coderId) ?? latest;
    return { type: "coder.retired", epoch, coderId, cause: "fault", reason };
  }
  return undefined;
}

/** An iteration that is waiting for an attempt, and should have no more. */
export function spentCoder({ tasks, settings, epoch }: RunState): Draft | undefined {
  for (const task of tasks.values()) {
    const { work, isLeased } = task;
    if (work.kind !== "iteration" || isLeased) continue;
    const { coderId, model } = work;
    const stopped = { type: "coder.retired", epoch, coderId, cause: "fault" } as const;
    const spent = whySpent(task);
    if (spent) return { ...stopped, reason: spent };
    const reason = "it is not in the new run file";
    const coder = findCoder(settings, coderId);
    if (!coder) return { ...stopped, reason };
    const configured = ownModel(withModel(coder, model));
    if (model && model !== (configured && modelName(configured)))
      return { type: "model.dropped", epoch, coderId, model, reason };
  }
  return undefined;
}
