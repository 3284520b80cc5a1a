/** The kind's part of report.html. */
import { changedFiles, fromTree, type ReadBlob } from "../../files.ts";
import { type Html, html } from "../../html.ts";
import { limits } from "../../limits.ts";
import type { Node } from "../../run/state.ts";
import { keepStart } from "../../text.ts";
import { found, type Run, resultOf } from "./standing.ts";
import { verdictLine } from "./wording.ts";

export function render(run: Run, read: ReadBlob): Html {
  const baseline = fromTree(run.problem.trees.baseline, read);
  const changes = (title: string, node: Node): Html => {
    const sources = [...changedFiles(baseline, fromTree(node.id, read))].map(
      ([path, { bytes }]) =>
        html`<h3>${path}</h3><pre>${keepStart(bytes.toString(), limits.packSourceChars)}</pre>`,
    );
    return html`<h2>${title}</h2>${sources}`;
  };
  const champion = resultOf(run)?.node;
  return html`${champion?.author ? changes("What the champion changed", champion) : ""}
${[...run.held].map((node) => changes(`Held for you: #${node.number}`, node))}
${run.approvals.awaiting ? changes(`Awaiting your approval: #${run.approvals.awaiting.node.number}`, run.approvals.awaiting.node) : ""}
<h2>Candidates</h2>
<table>
<tr><th>#</th><th>Coder</th><th>Verdict</th></tr>
${[...run.nodes.values()].map((node) => row(run, node))}
</table>`;
}

function row(run: Run, node: Node): Html {
  const failure = run.standing.deposed.get(node.id) ?? found(node, "failed");
  const output = failure?.output ?? found(node, "suspect")?.evidence.join("\n");
  const details = output
    ? html`<details><summary>Output</summary><pre>${output}</pre></details>`
    : "";
  const author = node.author?.coderId ?? "(baseline)";
  return html`<tr><td>${node.number}</td><td>${author}</td><td>${verdictLine(run, node)}${details}</td></tr>\n`;
}
