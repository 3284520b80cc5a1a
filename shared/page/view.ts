/** What a page is drawn from, and what each kind of run adds to it. */
import type { ReadBlob } from "../base/files.ts";
import type { Html } from "../base/html.ts";
import type { Break } from "../ledger/audit.ts";
import type { Head } from "../ledger/chain.ts";
import type { Decision } from "../events/events.ts";
import type { Node, RunState } from "../run/state.ts";
import type { History } from "./history.ts";
import type { Section, Tile } from "./widgets.ts";

export interface Reading<Run extends RunState = RunState> {
  state: Run;
  history: History;
  /** `audit` is absent where the run's owner vouches for the chain that it is writing. */
  chain: { head: Head; audit?: { at: string; anchors: number; breaks: Break[] } };
  isLive: boolean;
}

export interface View<Run extends RunState = RunState> extends Reading<Run> {
  read: ReadBlob;
}

/** What only a served page has. */
export interface Served {
  mayAct: boolean;
  isFleet: boolean;
  /** What the operator has asked for, which the ledger may not hold yet. */
  steering: string;
  isPauseAsked: boolean;
  decisions: [nodeId: string, decision: Decision][];
}

export interface Answer {
  headline: string;
  /** How sure the headline is. */
  detail: string;
  tiles: Tile[];
}

export interface KindPage<Run extends RunState = RunState> {
  /** What the run is about, in a line. */
  subject(run: Run): string;
  answer(run: Run): Answer;
  sections(view: View<Run>): Section[];
  /** What the operator should read before deciding on this node. */
  exhibit(view: View<Run>, node: Node): Html;
}
