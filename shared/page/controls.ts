/** What the operator can do: buttons where the page is served to them, and otherwise commands. */

import { type Html, html } from "../base/html.ts";
import { limits } from "../base/limits.ts";
import { tidy } from "../document/blocks.ts";
import type { Decision } from "../events/events.ts";
import { isFinalApproval, undecided } from "../run/approvals.ts";
import type { Node } from "../run/work.ts";
import type { KindPage, Served, View } from "./view.ts";
import { badge, disclosure, hint } from "./widgets.ts";

/** Each has a diff, which may be large. */
const MOST_SHOWN = 10;

export function decisions(view: View, page: KindPage, served: Served | undefined): Html {
  const { state } = view;
  const all = undecided(state);
  const cards = all.slice(-MOST_SHOWN).map((node) => {
    const question = state.held.has(node) ? undefined : state.approvals.awaiting?.question;
    const exhibit = page.exhibit(view, node);
    return html`<section class="card asking">
<h2>${badge(["warn", "!", "needs you"])} #${node.number} ${question ? "awaits your approval" : "is held"}</h2>
${(question ? [question] : node.evidence).map((line) => html`<p>${tidy(line)}</p>`)}
${disclosure(`exhibit-${node.number}`, "What you are deciding on", exhibit, true)}
${choices(view, node, served)}</section>`;
  });
  const cut = all.length - cards.length;
  return html`${cards}${cut > 0 ? hint(`${cut} more await a decision: "pawl status" lists them.`) : ""}`;
}

function choices({ state, isLive }: View, node: Node, served: Served | undefined): Html {
  const command = (verb: string, subject = ""): Html =>
    html`<code>pawl ${verb} ${state.runId}${subject}${served?.isFleet ? html` --server <span data-origin>URL</span>` : ""}</code>`;
  const which = ` ${node.id.slice(0, 12)}`;
  const left = served?.decisions.find(([nodeId]) => nodeId === node.id)?.[1];
  const waiting = left
    ? html`<p><b>It is ${left}.</b> That takes effect ${isLive ? "shortly." : html`when the run goes on: ${command("resume")}`}</p>`
    : "";
  // The first decision on a promotion stands.
  if (left && isFinalApproval(state, node)) return html`${waiting}`;
  if (!served?.mayAct)
    return html`${waiting}<p>Decide with ${command("approve", which)} or ${command("reject", which)}</p>`;
  const button = (decision: Decision, word: string): Html =>
    html`<form data-action="decide" data-confirm="${word} #${node.number}?"><input type="hidden" name="nodeId" value="${node.id}"><input type="hidden" name="decision" value="${decision}"><button class="${decision === "approved" ? "primary" : ""}">${word}</button></form>`;
  const approve =
    served.isFleet && isFinalApproval(state, node)
      ? html`<p>Approving writes to your notes, so do it where they are: ${command("approve", which)}</p>`
      : button("approved", "Approve");
  return html`${waiting}<div class="row">${approve}${button("rejected", "Reject")}</div>`;
}

export function steering({ state, isLive }: View, served: Served | undefined): Html {
  const layers = {
    operator: served?.steering ?? state.steering.operator,
    director: state.steering.director,
  };
  const inForce = Object.entries(layers).flatMap(([who, text]) =>
    text ? html`<div class="message"><b>From the ${who}</b><pre>${tidy(text)}</pre></div>` : [],
  );
  const isOpen = state.ending?.status !== "done";
  if (!isOpen || (!served?.mayAct && inForce.length === 0)) return html``;
  const isPausing = state.isPausing || served?.isPauseAsked;
  const pause =
    isLive && !state.ending && !isPausing
      ? html`<form data-action="pause"><button>Pause</button></form>`
      : "";
  const forms = html`<div class="row"><form data-action="steer" class="row grow">
<input id="steer-text" name="text" required maxlength="${limits.steeringChars}" autocomplete="off" aria-label="Tell the coders" placeholder="Tell the coders something${isLive ? "" : ", for when the run goes on"}">
<button class="primary">Steer</button></form>${pause}</div>`;
  return html`<section class="card"><h2>Steering</h2>${inForce}${served?.mayAct ? forms : ""}</section>`;
}
