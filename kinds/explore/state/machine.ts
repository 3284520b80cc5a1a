/** STAR's state machine. A run's fold and a reader of its exported ledger go through the same rule. */

export type State =
  | "QUEUED"
  | "EXPLORING"
  | "PROPOSING"
  | "VALIDATING"
  | "VIRTUAL-REVIEW"
  | "EVALUATED"
  | "PROMOTED"
  | "PRUNED"
  | "BLOCKED"
  | "UNRESOLVED";

/** One line of STAR's ledgers. */
export interface Transition<Value = State> {
  event_id: string;
  event_type: string;
  entity_id: string;
  previous_state: Value | null;
  next_state: Value;
  timestamp: string;
  actor: string;
  configuration_hash: string;
  payload_hash: string;
  evidence: string[];
}

export interface Machine {
  states: Map<string, State>;
  /** By event id, oldest first. */
  log: Map<string, Transition>;
  revised: Set<string>;
}

const CHAIN: State[] = [
  "QUEUED",
  "EXPLORING",
  "PROPOSING",
  "VALIDATING",
  "VIRTUAL-REVIEW",
  "EVALUATED",
];

export function startMachine(): Machine {
  return { states: new Map(), log: new Map(), revised: new Set() };
}

export function isActive(state: State | undefined): boolean {
  return CHAIN.some((each) => each === state);
}

export function mayMove(machine: Machine, entity: string, to: State, type: string): boolean {
  const from = machine.states.get(entity);
  if (from === undefined) return to === "QUEUED";
  if (from === "BLOCKED") return to === "EXPLORING" && type === "unblocked";
  if (from === "UNRESOLVED" && type === "reopened") return to === "VIRTUAL-REVIEW";
  if (from === "UNRESOLVED") return to === "EVALUATED" && type === "resolved";
  if (!isActive(from)) return false;
  if (to === "BLOCKED" || to === "PRUNED") return true;
  if (from !== "EVALUATED") return to === CHAIN[CHAIN.indexOf(from) + 1];
  if (to === "PROMOTED") return !machine.states.values().some((state) => state === "PROMOTED");
  return (
    to === "UNRESOLVED" ||
    (to === "PROPOSING" && type === "revision" && !machine.revised.has(entity))
  );
}

/** Ignores an event that it has had, and throws at one that cannot follow. */
export function apply(machine: Machine, transition: Transition): void {
  const { event_id: id, entity_id: entity, previous_state: from, next_state: to } = transition;
  if (machine.log.has(id)) return;
  const state = machine.states.get(entity) ?? null;
  if (from !== state)
    throw new Error(`${entity} is ${state}, and event ${id} takes it for ${from}`);
  if (!mayMove(machine, entity, to, transition.event_type))
    throw new Error(`${entity} cannot go from ${from} to ${to} by ${transition.event_type}`);
  if (transition.event_type === "revision") machine.revised.add(entity);
  machine.states.set(entity, to);
  machine.log.set(id, transition);
}
