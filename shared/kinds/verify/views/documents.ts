/** The files that a `verify` run leaves for people to read. */
import { type Block, heading, titled } from "../../../document/blocks.ts";
import { toMarkdown } from "../../../document/markdown.ts";
import { type Files, textFile } from "../../../files.ts";
import { dagOf } from "./dag.ts";
import type { Dossier } from "./dossier.ts";
import { toLatex } from "./latex.ts";
import { paperOf } from "./paper.ts";
import { resultsOf } from "./results.ts";
import { type Sheets, sheetsOf, wholeOf } from "./sheet.ts";
import { sourcesOf } from "./sources.ts";
import { summaryOf } from "./standing.ts";

/** results.md, claims.md, dag.mmd, paper/paper.md, paper/paper.tex, and the plots under paper/figures/. */
export function documentsOf(dossier: Dossier): Files {
  const sheets = sheetsOf(dossier.claims);
  const paper = paperOf(dossier, sheets);
  const files = new Map([
    ["results.md", textFile(toMarkdown(resultsOf(dossier, sheets)))],
    ["claims.md", textFile(toMarkdown(claimsOf(dossier, sheets)))],
    ["dag.mmd", textFile(dagOf(dossier.claims))],
    ["paper/paper.md", textFile(toMarkdown(paper))],
    ["paper/paper.tex", textFile(toLatex(paper))],
  ]);
  for (const block of paper) {
    if (block.kind !== "figure") continue;
    files.set(`paper/${block.figure.path}`, { mode: "file", bytes: block.figure.bytes });
  }
  return files;
}

function claimsOf(dossier: Dossier, sheets: Sheets): Block[] {
  return [
    heading(1, `Claims: ${dossier.name}`),
    ...summaryOf(dossier),
    ...sourcesOf(dossier),
    ...titled(
      heading(2, "Claims"),
      dossier.claims.flatMap((sheet) => [heading(3, sheet.id), ...wholeOf(sheet, sheets)]),
    ),
  ];
}
