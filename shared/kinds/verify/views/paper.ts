/** The paper, which is the same in Markdown and in LaTeX. */
import { type Block, heading, paragraph, strong, titled } from "../../../document/blocks.ts";
import { oneLine } from "../../../text.ts";
import { commentaryOf } from "./commentary.ts";
import { derivationOf } from "./derivation.ts";
import type { Dossier, Sheet } from "./dossier.ts";
import { plotsOf } from "./figures.ts";
import { parseMarkdown } from "./parse.ts";
import { quoteOf, type Sheets, statementOf, tableOf, termsOf, verdictOf } from "./sheet.ts";
import { mirrorsOf } from "./sources.ts";
import { summaryOf } from "./standing.ts";

export function paperOf(dossier: Dossier, sheets: Sheets): Block[] {
  const { claims, name, runId } = dossier;
  return [
    heading(1, `Verification report: ${oneLine(name, 200)}`),
    paragraph(`Rendered by Pawl from the ledger of the run ${runId}.`),
    heading(2, "Summary"),
    ...summaryOf(dossier),
    ...commentaryOf(dossier, sheets),
    ...titled(heading(2, "The claims at a glance"), claims.length > 0 ? [tableOf(claims)] : []),
    ...titled(
      heading(2, "The claims one by one"),
      claims.flatMap((sheet) => sectionOf(sheet, sheets)),
    ),
    ...mirrorsOf(dossier),
  ];
}

function sectionOf(sheet: Sheet, sheets: Sheets): Block[] {
  const derivation = derivationOf(sheet);
  return [
    heading(3, sheet.id),
    statementOf(sheet),
    { kind: "facts", facts: [...verdictOf(sheet, sheets), ...termsOf(sheet)] },
    ...quoteOf(sheet),
    // It is set in, so that nothing in it can pass for the paper's own words.
    ...titled(
      paragraph(strong("Derivation"), ", as it was submitted:"),
      derivation ? [{ kind: "quotation", blocks: parseMarkdown(derivation) }] : [],
    ),
    ...plotsOf(sheet),
  ];
}
