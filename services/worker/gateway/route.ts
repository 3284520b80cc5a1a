import type { Holding } from "../../../shared/lease.ts";
import type { Model } from "../../../shared/run/settings.ts";
import { findKey } from "../../../shared/vendors/keys.ts";
import type { Route } from "./gateway.ts";

/** The way to a model for one attempt, whose calls are charged to the run's budget. */
export function routeFor(model: Model, { api, job, signal }: Holding): Route {
  let callCount = 0;
  return {
    model,
    signal,
    key: model.keyVariable && findKey(model.keyVariable)?.key,
    account: {
      async reserve(call) {
        const id = `${job.attemptId}.${++callCount}`;
        return (await api.reserve(job, { id, ...call }, signal)) ?? { id };
      },
      settle: (id, report) => api.settle(job, id, report),
    },
  };
}
