/** The served pages that are about no one run: the list of runs, and the request for a token. */
import { type Html, html } from "../base/html.ts";
import { formatUsd } from "../base/money.ts";
import { undecided } from "../run/approvals.ts";
import { totalCharged } from "../run/spend.ts";
import { frame } from "./frame.ts";
import { chainMark, statusMark } from "./page.ts";
import { type Row, table } from "./table.ts";
import type { Reading } from "./view.ts";
import { badge, formatTime } from "./widgets.ts";

function linkTo(name: string): Html {
  return html`<a href="runs/${encodeURIComponent(name)}">${name}</a>`;
}

export function runRow(name: string, reading: Reading): Row {
  const { state, history, chain } = reading;
  const marks = [
    statusMark(reading),
    ...(undecided(state).length > 0 ? [["warn", "!", "needs you"] as const] : []),
    ...(chain.audit?.breaks.length ? [chainMark(reading)] : []),
  ];
  return {
    cells: [
      linkTo(name),
      state.kind.name,
      html`${marks.map((mark) => html`${badge([...mark])} `)}`,
      reading.page.answer(state).headline,
      formatUsd(totalCharged(state.spend)),
      html`<time>${formatTime(history.latestAt)}</time>`,
    ],
  };
}

export function unreadableRunRow(name: string, why: string): Row {
  return { cells: [linkTo(name), "", "", why, "", ""] };
}

export function listPage(rows: Row[]): string {
  const columns = ["Run", "Kind", "Status", "Answer*", "Spent>", "Last event"];
  const empty = 'There is no run here yet. "pawl run FILE" starts one.';
  const body = html`<section class="answer"><h1>Runs</h1></section>
<section class="card">${table({ id: "run-table", name: "runs", columns, rows, empty })}</section>`;
  return frame({ title: "Runs", home: "./", heading: html``, parts: [["runs", body]] });
}

/** It is what any address gives without a token, so it says nothing of any run. */
export function signInPage(home: string, isFleet: boolean): string {
  const where = isFleet
    ? "Give this scheduler's operator token, or its viewer token to look only."
    : 'Open the link that "pawl dashboard" printed, or paste the token that ends it.';
  const body = html`<section class="answer"><h1>Sign in</h1><p class="lead">${where}</p>
<form id="sign-in" class="row"><input name="token" type="password" required autocomplete="off" aria-label="Token" placeholder="Token"><button class="primary">Sign in</button></form>
<noscript><p>Signing in needs JavaScript. "pawl report RUN" writes a page that does not.</p></noscript></section>`;
  return frame({ title: "Sign in", home, heading: html``, parts: [["sign-in", body]] });
}
