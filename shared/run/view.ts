/** What a page is drawn from, and what each kind of run adds to it. */
import type { ReadBlob } from "../base/files.ts";
import type { Html } from "../base/html.ts";
import type { Break } from "../ledger/audit.ts";
import type { Head } from "../ledger/chain.ts";
import type { History } from "./history.ts";

export interface View<Run> {
  state: Run;
  history: History;
  /** `audit` is absent where the run's owner vouches for the chain that it is writing. */
  chain: { head: Head; audit?: { at: string; anchors: number; breaks: Break[] } };
  isLive: boolean;
  read: ReadBlob;
}

export interface Answer {
  headline: string;
  /** How sure the headline is. */
  detail: string;
  tiles: Tile[];
}

export interface KindPage<Run, Node> {
  /** What the run is about, in a line. */
  subject(run: Run): string;
  answer(run: Run): Answer;
  sections(view: View<Run>): Section[];
  /** What the operator should read before deciding on this node. */
  exhibit(view: View<Run>, node: Node): Html;
}

export interface Tile {
  name: string;
  value: string;
  note: string;
  /** From 0 to 1. It is drawn as a bar. */
  share?: number | undefined;
}

export interface Section {
  id: string;
  title: string;
  body: Html;
}
