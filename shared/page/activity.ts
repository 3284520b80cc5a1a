/** The sections that every kind of run has. */
import { stringify } from "yaml";
import { type Html, html } from "../base/html.ts";
import { formatUsd } from "../base/money.ts";
import { keepEnd, keepStart, plural } from "../base/text.ts";
import { tidy } from "../document/blocks.ts";
import { type Coder, coderModels, iterationLimit } from "../events/settings.ts";
import type { Transcript } from "../run/history.ts";
import { type Amount, chargedBy, chargedTo, totalCharged } from "../run/spend.ts";
import { coderState, findCoderAttempt } from "../run/state.ts";
import type { Section } from "../run/view.ts";
import { table } from "./table.ts";
import type { View } from "./view.ts";
import {
  badge,
  bar,
  disclosure,
  facts,
  formatCount,
  formatTime,
  hint,
  type Mark,
} from "./widgets.ts";

const TRANSCRIPTS = { count: 60, markupChars: 1_500_000, messages: 100, messageChars: 6_000 };
const MOST_HAPPENINGS = 2_000;

export function activity(view: View): Section[] {
  return [
    { id: "coders", title: "Coders", body: coders(view) },
    { id: "transcripts", title: "Transcripts", body: transcripts(view) },
    { id: "spend", title: "Spend", body: spend(view) },
    { id: "history", title: "History", body: history(view) },
    { id: "chain", title: "Chain", body: chain(view) },
  ];
}

function coders(view: View): Html {
  const { state } = view;
  const rows = state.settings.coders.map((coder) => {
    const [mark, doing] = describeCoder(view, coder);
    const models = coderModels(coder);
    const { nanoUsd } = chargedTo(state.spend, `coder:${coder.id}`);
    return {
      cells: [
        coder.id,
        badge(mark),
        doing,
        models.map(({ vendor, model }) => `${vendor}/${model}`).join(", ") || coder.agent.adapter,
        coderState(state, coder.id).iterations,
        models.some(({ isSubscription }) => isSubscription) ? "unmetered" : formatUsd(nanoUsd),
      ],
    };
  });
  const columns = ["Coder", "Now", "Doing*", "Agent", "Iterations>", "Spent>"];
  return table({ id: "coder-table", name: "coders", columns, rows, empty: "There are none." });
}

function describeCoder({ state, isLive }: View, coder: Coder): [Mark, string] {
  const { stop: coderStop, work, hasTaskOpen, iterations } = coderState(state, coder.id);
  const attempt = findCoderAttempt(state, coder.id);
  if (coderStop) return [["warn", "⊘", "stopped"], coderStop.reason];
  if (iterations >= iterationLimit(state.settings, coder)) return [["good", "✓", "finished"], ""];
  if (!isLive || state.ending) return [["plain", "■", "stopped"], ""];
  if (!attempt || !work) return [["plain", "○", hasTaskOpen ? "queued" : "idle"], ""];
  const what = [attempt.approach ?? work.strategy, work.packet?.[0]].filter(Boolean).join(" ");
  return [["info", "●", "working"], `iteration ${work.number} (${attempt.id}): ${what}`];
}

function transcripts(view: View): Html {
  const all = [...view.history.transcripts.values()].reverse();
  if (all.length === 0) return hint("No agent has started.");
  let room = TRANSCRIPTS.markupChars;
  const rows = all.slice(0, TRANSCRIPTS.count).flatMap((transcript) => {
    if (room <= 0) return [];
    const { attemptId, who, at, messages, outcome } = transcript;
    const summary = `The context${messages.length > 0 ? ` and ${plural(messages.length, "message")}` : ""}`;
    const body = disclosure(`transcript-${attemptId}`, summary, renderMessages(view, transcript));
    room -= body.markup.length;
    return { cells: [attemptId, who, at.slice(11, 19), outcome ?? "under way", body] };
  });
  const columns = ["Attempt", "Agent", "Began, UTC", "Outcome", "Transcript*"];
  const cut = rows.length < all.length ? `The newest ${rows.length} of ${all.length}. ` : "";
  return html`${table({ id: "transcript-table", name: "transcripts", columns, rows, empty: "" })}
${hint(html`${cut}Long messages are cut. <code>pawl ledger ${view.state.runId} --transcript ATTEMPT</code> gives any of them whole.`)}`;
}

function renderMessages({ read }: View, { context, messages }: Transcript): Html {
  const message = (from: string, text: string): Html =>
    html`<div class="message"><b>${from}</b><pre>${tidy(text)}</pre></div>`;
  const { prompt = [] } = JSON.parse(`${read(context)}`) as { prompt?: string[] };
  const shown = messages.slice(-TRANSCRIPTS.messages);
  const cut = messages.length - shown.length;
  return html`${message("context", keepEnd(prompt.join("\n\n"), TRANSCRIPTS.messageChars))}
${cut > 0 ? hint(`${plural(cut, "earlier message")} left out.`) : ""}
${shown.map(({ from, content }) => message(from, keepStart(readable(`${read(content)}`), TRANSCRIPTS.messageChars)))}`;
}

/** A message is JSON in its vendor's own form, but nothing makes a worker send that. */
function readable(json: string): string {
  try {
    return stringify(JSON.parse(json), { lineWidth: 0 });
  } catch {
    return json;
  }
}

function spend({ state }: View): Html {
  const models = chargedBy(state.spend, "model");
  const vendors = [...Map.groupBy(models, ([name]) => name.slice(0, name.indexOf("/")))].map(
    ([vendor, own]): [string, Amount] => {
      const sum = (unit: keyof Amount): number => own.reduce((a, [, each]) => a + each[unit], 0);
      return [vendor, { nanoUsd: sum("nanoUsd"), tokens: sum("tokens") }];
    },
  );
  const groups = { vendor: vendors, model: models, role: chargedBy(state.spend, "role") };
  const rows = Object.entries(groups).flatMap(([group, shares]) =>
    shares
      .toSorted(([, a], [, b]) => b.nanoUsd - a.nanoUsd)
      .map(([name, { nanoUsd, tokens }]) => ({
        cells: [
          group,
          name,
          html`${formatUsd(nanoUsd)}${bar(nanoUsd / totalCharged(state.spend))}`,
          formatCount(tokens),
        ],
      })),
  );
  const columns = ["By", "Name", "Spent*", "Tokens>"];
  return table({ id: "spend-table", name: "spend", columns, rows, empty: "No model was paid." });
}

function history({ history: { happenings }, state: { watch } }: View): Html {
  const rows = happenings
    .slice(-MOST_HAPPENINGS)
    .reverse()
    .map(({ at, source, what, detail }) => ({
      cells: [html`<time>${formatTime(at)}</time>`, source, what, keepStart(detail, 1_000)],
    }));
  const cut =
    rows.length < happenings.length ? ` These are the newest ${rows.length} entries.` : "";
  const columns = ["When", "Who", "What", "Detail*"];
  return html`${table({ id: "history-table", name: "history", columns, rows, empty: "" })}
${hint(`The watchdog has acted ${plural(watch.actions, "time")}, with ${plural(watch.kills, "kill")}.${cut}`)}`;
}

function chain({ chain: { head, audit }, state }: View): Html {
  const checked = audit
    ? `audited at ${formatTime(audit.at)} against the mirror and ${plural(audit.anchors, "git anchor")}, and each later event by its hash`
    : "by the run's owner, which audited the ledger on opening it and wrote each later event";
  return html`${facts([
    ...(audit?.breaks ?? []).map(({ record, message }): [string, string] => [
      `broken ${record}`,
      message,
    ]),
    ["events", formatCount(head.length)],
    ["head", head.hash],
    ["checked", checked],
    ["sandbox", state.sandbox.used],
  ])}${hint(html`A page can be edited. <code>pawl audit ${state.runId}</code> checks the ledger itself.`)}`;
}
