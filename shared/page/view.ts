/** What a page is drawn from. */

import { html } from "../base/html.ts";
import type { Decision } from "../events/events.ts";
import { type RunState, tellVerdict } from "../run/kind.ts";
import type * as view from "../run/view.ts";
import type { Node, Types } from "../run/work.ts";
import { facts } from "./widgets.ts";

export type View<T extends Types = Types> = view.View<RunState<T>>;
export type KindPage<T extends Types = Types> = view.KindPage<RunState<T>, Node<T>>;

/** A run as it has been read from its directory, with its kind's part of the page. */
export interface Reading extends Omit<View, "read"> {
  page: KindPage;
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

export async function loadPage({ kind }: RunState): Promise<KindPage> {
  return (await kind.presenter.page?.()) ?? plainPage;
}

/** For a kind that has no page of its own. */
const plainPage: KindPage = {
  subject: ({ problem }) => problem.name,
  answer: (run) => ({ headline: run.kind.presenter.headline(run).headline, detail: "", tiles: [] }),
  sections: ({ state }) => [
    { id: "result", title: "Result", body: facts(state.kind.presenter.facts(state)) },
  ],
  exhibit: ({ state }, node) => html`<pre>${tellVerdict(state, node)}</pre>`,
};
