/** The files that a `verify` run leaves for people to read. */

import { type Files, textFile } from "../../../shared/base/files.ts";
import { type Block, heading, titled } from "../../../shared/document/blocks.ts";
import { toMarkdown } from "../../../shared/document/markdown.ts";
import { programBlocks } from "./check.ts";
import { renderDag } from "./dag.ts";
import type { Dossier } from "./dossier.ts";
import { toLatex } from "./latex.ts";
import { paperBlocks } from "./paper.ts";
import { summaryBlocks } from "./progress.ts";
import { resultBlocks } from "./results.ts";
import { claimBlocks, indexSheets, type Sheets } from "./sheet.ts";
import { sourceBlocks } from "./sources.ts";

/** results.md, claims.md, dag.mmd, paper/paper.md, paper/paper.tex, and the plots under paper/figures/. */
export function renderDocuments(dossier: Dossier): Files {
  const sheets = indexSheets(dossier.claims);
  const paper = paperBlocks(dossier, sheets);
  const files = new Map([
    ["results.md", textFile(toMarkdown(resultBlocks(dossier, sheets)))],
    ["claims.md", textFile(toMarkdown(claimListBlocks(dossier, sheets)))],
    ["dag.mmd", textFile(renderDag(dossier.claims))],
    ["paper/paper.md", textFile(toMarkdown(paper))],
    ["paper/paper.tex", textFile(toLatex(paper))],
  ]);
  for (const block of paper) {
    if (block.kind !== "figure") continue;
    files.set(`paper/${block.figure.path}`, { mode: "file", bytes: block.figure.bytes });
  }
  return files;
}

function claimListBlocks(dossier: Dossier, sheets: Sheets): Block[] {
  return [
    heading(1, `Claims: ${dossier.name}`),
    ...summaryBlocks(dossier),
    ...sourceBlocks(dossier),
    ...titled(
      heading(2, "Claims"),
      dossier.claims.flatMap((sheet) => [heading(3, sheet.id), ...claimBlocks(sheet, sheets)]),
    ),
    ...programBlocks(dossier),
  ];
}
