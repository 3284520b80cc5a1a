/**
 * The watchdog's rule for idle coders. It is applied between iterations, where it costs no call in
 * flight, and the coder's next iteration is its respawn.
 */
import type { Draft } from "../../shared/ledger/events.ts";
import { type RunState, seatOf } from "../../shared/run/state.ts";

const TRIPS_TO_RETIRE = 3;

export function idleCoder(state: RunState): Draft | undefined {
  const { epoch, settings } = state;
  for (const { id: coderId, agent } of settings.coders) {
    const { idleIterations, trips, iterations, retirement } = seatOf(state, coderId);
    // A script repeats its last item by design, and a person may take their time.
    if (retirement || agent.adapter === "scripted" || agent.adapter === "external") continue;
    if (trips >= TRIPS_TO_RETIRE) {
      const reason = `the watchdog found it idle ${trips} times`;
      return { type: "coder.retired", epoch, coderId, cause: "stalled", reason };
    }
    if (idleIterations >= settings.policies.idleIterations) {
      const evidence = `${idleIterations} iterations in a row with no new candidate`;
      return { type: "watchdog.tripped", coderId, iteration: iterations, evidence };
    }
  }
  return undefined;
}
