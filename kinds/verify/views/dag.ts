/** dag.mmd: the claims as a Mermaid flowchart, with an arrow from each to those that need it. */
import type { Sheet } from "./dossier.ts";
import { describeStatus, isOverrideMarked, statusTone, type Tone } from "./progress.ts";

const COLOURS: Record<Tone, [fill: string, stroke: string]> = {
  solid: ["#d7f5dd", "#1a7f37"],
  qualified: ["#d9ecff", "#0b62c4"],
  tested: ["#fff6cc", "#7d6200"],
  refuted: ["#ffdcd9", "#c2202d"],
  unsupported: ["#ffe8c7", "#a85400"],
  open: ["#eeeeee", "#5f6670"],
  assumed: ["#eee2ff", "#7a45d1"],
};

export function renderDag(claims: Sheet[]): string {
  // Nodes are numbered, because an id may be one of Mermaid's keywords.
  const nodes = new Map(claims.map(({ id }, index) => [id, `n${index}`]));
  const lines = claims.flatMap((sheet) => {
    const node = nodes.get(sheet.id);
    const kind = sheet.kind === "claim" ? "" : ` (${sheet.kind})`;
    const text = `"${escaped(sheet.id)}${kind}<br/>${describeStatus(sheet)}"`;
    const superseded = sheet.supersedes && nodes.get(sheet.supersedes);
    return [
      `${node}${sheet.status === "assumed" ? `([${text}])` : `[${text}]`}:::${statusTone(sheet)}`,
      ...(isOverrideMarked(sheet) ? [`style ${node} stroke-width:3px,stroke-dasharray:6 3`] : []),
      ...sheet.needs.filter((id) => nodes.has(id)).map((id) => `${nodes.get(id)} --> ${node}`),
      ...(superseded ? [`${node} -. supersedes .-> ${superseded}`] : []),
    ];
  });
  const classes = Object.entries(COLOURS).map(
    ([tone, [fill, stroke]]) => `classDef ${tone} fill:${fill},stroke:${stroke},color:#111111`,
  );
  return `${["flowchart LR", ...lines, ...classes].join("\n  ")}\n`;
}

function escaped(text: string): string {
  return text.replace(/[^a-z0-9-]/gu, (character) => `#${character.codePointAt(0)};`);
}
