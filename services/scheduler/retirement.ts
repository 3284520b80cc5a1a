/** What becomes of a coder that cannot go on as it is. Pure. */
import type { Draft, Iteration, Retirement } from "../../shared/ledger/events.ts";
import {
  coderOf,
  meteredModelOf,
  modelName,
  modelsOf,
  withModel,
} from "../../shared/run/settings.ts";
import { chargedTo } from "../../shared/run/spend.ts";
import { attemptOf, type RunState, seatOf, whySpent } from "../../shared/run/state.ts";
import { whyUnusable } from "../../shared/run/unusable.ts";

const MOST_REFUSALS = 3;

/**
 * A coder that has other models loses only the one that failed. A fault of the vendor's benches it,
 * so that its other coders are refused their next call.
 */
export function retire(state: RunState, work: Iteration, retirement: Retirement): Draft[] {
  const { epoch, settings } = state;
  const { coderId } = work;
  const { cause, reason } = retirement;
  const retired: Draft = { type: "coder.retired", epoch, coderId, ...retirement };
  const coder = coderOf(settings, coderId);
  const model = coder && meteredModelOf(withModel(coder, work.model));
  if (!coder || !model) return [retired];

  const lost = [...seatOf(state, coderId).droppedModels, modelName(model)];
  const hasOthers = modelsOf(coder).some((other) => !lost.includes(modelName(other)));
  return [
    ...(cause === "vendor"
      ? [{ type: "vendor.benched", epoch, vendor: model.vendor, reason } as const]
      : []),
    hasOthers
      ? { type: "model.dropped", epoch, coderId, model: modelName(model), reason }
      : retired,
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
    if (count < most || seatOf(state, coderId).retirement || attemptOf(state, coderId)) continue;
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
    const retired = { type: "coder.retired", epoch, coderId, cause: "fault" } as const;
    const spent = whySpent(task);
    if (spent) return { ...retired, reason: spent };
    const reason = "it is not in the new run file";
    const coder = coderOf(settings, coderId);
    if (!coder) return { ...retired, reason };
    const seated = meteredModelOf(withModel(coder, model));
    if (model && model !== (seated && modelName(seated)))
      return { type: "model.dropped", epoch, coderId, model, reason };
  }
  return undefined;
}
