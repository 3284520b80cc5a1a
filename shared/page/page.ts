/** A run's page, with the answer first. It is both `report.html` and the live dashboard. */

import { type Html, html } from "../base/html.ts";
import { formatUsd } from "../base/money.ts";
import { oneLine, plural } from "../base/text.ts";
import { tidy } from "../document/blocks.ts";
import type { RunState } from "../run/kind.ts";
import { describeDoubt, totalCharged } from "../run/spend.ts";
import { iterationsDone } from "../run/summary.ts";
import { activity } from "./activity.ts";
import { decisions, steering } from "./controls.ts";
import { frame } from "./frame.ts";
import type { KindPage, Served, View } from "./view.ts";
import { badge, formatDuration, formatTime, type Mark, tiles } from "./widgets.ts";

const ENDINGS: Record<NonNullable<RunState["ending"]>["status"], Mark> = {
  done: ["good", "✓", "done"],
  budget_exhausted: ["info", "■", "budget spent"],
  paused: ["info", "‖", "paused"],
  awaiting_approval: ["warn", "!", "awaiting approval"],
  stopped: ["plain", "■", "stopped"],
  stalled: ["bad", "✗", "stalled"],
  failed: ["bad", "✗", "failed"],
};

export function renderPage(view: View, page: KindPage, served?: Served): string {
  const { state } = view;
  const sections = [...page.sections(view), ...activity(view)];
  const links = sections.map(({ id, title }) => html`<a href="#${id}">${title}</a>`);
  const cards = sections.map(({ id, title, body }): [string, Html] => [
    id,
    html`<section class="card" id="${id}"><h2>${title}</h2>${body}</section>`,
  ]);
  return frame({
    title: state.runId,
    home: served && "../",
    heading: html`<b>${state.runId}</b>${badge(statusMark(view, served?.isPauseAsked))}<a href="#chain">${badge(chainMark(view))}</a>`,
    parts: [
      ["answer", answer(view, page, served)],
      ["decisions", decisions(view, page, served)],
      ["steering", steering(view, served)],
      ["nav", html`<nav aria-label="Sections">${links}</nav>`],
      ...cards,
    ],
  });
}

export function statusMark({ state, isLive }: Omit<View, "read">, isPauseAsked = false): Mark {
  if (state.ending) return ENDINGS[state.ending.status];
  if (!isLive) return ["warn", "!", "interrupted"];
  return ["info", "●", state.isPausing || isPauseAsked ? "pausing" : "running"];
}

export function chainMark({ chain }: Omit<View, "read">): Mark {
  return chain.audit?.breaks.length ? ["bad", "✗", "chain broken"] : ["good", "✓", "chain intact"];
}

function answer({ state, history, chain }: View, page: KindPage, served?: Served): Html {
  const { headline, detail, tiles: own } = page.answer(state);
  const [spent, budget] = [totalCharged(state.spend), state.settings.budgets.run.nanoUsd];
  const cost = {
    name: "Cost",
    value: formatUsd(spent),
    note: `of ${formatUsd(budget)}${describeDoubt(state.spend)}, in ${formatDuration(history.elapsedMs)} and ${plural(iterationsDone(state), "iteration")}`,
    share: budget > 0 ? spent / budget : undefined,
  };
  const [broken] = chain.audit?.breaks ?? [];
  const asOf = `${served ? "Last event" : "Not ended, as of"} ${formatTime(history.latestAt)}`;
  return html`<section class="answer">
${broken ? html`<p class="alarm">✗ The ${broken.record} is broken: ${broken.message}. This page shows only the events that are sound.</p>` : ""}
<p class="kicker">${state.kind.name} · ${oneLine(page.subject(state), 240)}</p>
<h1>${headline}</h1>
<p class="lead">${tidy(detail)}</p>
${tiles([...own, cost])}
<p class="hint">${state.ending ? `Ended ${formatTime(history.latestAt)}: ${tidy(state.ending.reason)}` : asOf}</p></section>`;
}
