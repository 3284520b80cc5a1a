/** The kind's part of report.html. */
import { fromTree, type ReadBlob } from "../../files.ts";
import { type Html, html } from "../../html.ts";
import { limits } from "../../limits.ts";
import type { Node } from "../../run/state.ts";
import { keepStart } from "../../text.ts";
import { championOf, type Run } from "./standing.ts";
import { failureOf, verdictLine } from "./wording.ts";

export function render(run: Run, read: ReadBlob): Html {
  const champion = championOf(run);
  const sources = [...(champion ? fromTree(champion.node.id, read) : [])].map(
    ([path, { bytes }]) =>
      html`<h3>${path}</h3><pre>${keepStart(bytes.toString(), limits.packSourceChars)}</pre>`,
  );
  return html`${sources.length > 0 ? html`<h2>Champion</h2>${sources}` : ""}
<h2>Candidates</h2>
<table>
<tr><th>#</th><th>Coder</th><th>Verdict</th></tr>
${[...run.nodes.values()].map((node) => row(run, node))}
</table>`;
}

function row(run: Run, node: Node): Html {
  const output = failureOf(node)?.output;
  const details = output
    ? html`<details><summary>Output</summary><pre>${output}</pre></details>`
    : "";
  const author = node.author?.coderId ?? "(baseline)";
  return html`<tr><td>${node.number}</td><td>${author}</td><td>${verdictLine(run, node)}${details}</td></tr>\n`;
}
