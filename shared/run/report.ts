/** `report.html`: one self-contained page, with the answer first. */
import type { ReadBlob } from "../files.ts";
import { html } from "../html.ts";
import { kinds } from "../kinds/kinds.ts";
import type { Head } from "../ledger/chain.ts";
import { formatUsd } from "../money.ts";
import { totalCharged } from "./spend.ts";
import type { RunState } from "./state.ts";

export function renderReport(state: RunState, head: Head, read: ReadBlob): string {
  const kind = kinds[state.kind];
  const { ending, settings, spend } = state;
  const facts: [string, string][] = [
    ...kind.facts(state),
    ["status", ending ? `${ending.status}: ${ending.reason}` : "not ended"],
    ["spent", `${formatUsd(totalCharged(spend))} of ${formatUsd(settings.budgets.run.nanoUsd)}`],
    ["sandbox", state.sandbox.used],
    ["ledger", `${head.length} events, head ${head.hash.slice(0, 12)}`],
  ];
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<title>${state.runId} · Pawl</title>
<style>
  :root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif; }
  body { max-width: 60rem; margin: 2rem auto; padding: 0 1rem; }
  dl { display: grid; grid-template-columns: max-content 1fr; gap: .25rem 1.5rem; }
  dt, th { font-weight: 600; text-align: left; }
  dd { margin: 0; overflow-wrap: anywhere; }
  table { border-collapse: collapse; width: 100%; }
  th, td { padding: .3rem 1rem .3rem 0; border-bottom: 1px solid #8884; vertical-align: top; }
  pre { background: #8881; padding: 1rem; overflow: auto; }
</style>
<h1>${state.runId}</h1>
<dl>${facts.map(([name, value]) => html`<dt>${name}</dt><dd>${value}</dd>`)}</dl>
${kind.render(state, read)}
</html>
`.markup;
}
