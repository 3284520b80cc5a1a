import { kinds } from "../kinds/kinds.ts";
import type { Event } from "../ledger/events.ts";
import type { RunState } from "./state.ts";
import { foldEngine, initialState } from "./transitions.ts";

/** The engine's fold, then the kind's. The first event makes the state; later ones update it. */
export function fold(state: RunState | undefined, event: Event): RunState {
  if (event.type === "run.started") return initialState(event, kinds[event.kind].start());
  if (!state) throw new Error("the ledger does not open with run.started");
  foldEngine(state, event);
  kinds[state.kind].fold(state, event);
  return state;
}

export function replay(events: Iterable<Event>): RunState {
  let state: RunState | undefined;
  for (const event of events) state = fold(state, event);
  if (!state) throw new Error("the ledger is empty");
  return state;
}
