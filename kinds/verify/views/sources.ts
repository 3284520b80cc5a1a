/** What was read, how much of it the claims cover, and what could not be had. */
import {
  type Block,
  bullets,
  code,
  heading,
  type Line,
  paragraph,
  titled,
} from "../../../shared/document/blocks.ts";
import type { Mirror } from "../schemas/records.ts";
import type { Dossier } from "./dossier.ts";
import { describeCoverage } from "./progress.ts";
import { formatSpan } from "./sheet.ts";

export function mirrorBlocks({ mirrors }: Dossier): Block[] {
  return section(heading(2, "Sources"), mirrors.map(provenanceLine));
}

export function sourceBlocks(dossier: Dossier): Block[] {
  const { coverage, requests } = dossier;
  const skips = coverage.skips.map((skip) => [`${formatSpan(skip)}: ${skip.why}`]);
  const missed = coverage.missed.map(({ file, line, text }) => [
    `${file}, line ${line}: `,
    code(text),
  ]);
  const lacks = requests
    .filter(({ lack }) => lack !== undefined)
    .map(({ claim, locator, why, lack }) => [
      code(locator),
      `, wanted for ${claim} (${why}), could not be had: ${lack}`,
    ]);
  return [
    ...mirrorBlocks(dossier),
    heading(2, "Coverage"),
    paragraph(describeCoverage(coverage)),
    ...section(paragraph("Skipped, with a reason:"), skips),
    ...section(paragraph("Missed, neither quoted nor skipped:"), missed),
    ...section(heading(2, "Open requests for sources"), lacks),
  ];
}

function section(title: Block, lines: Line[]): Block[] {
  return titled(title, lines.length > 0 ? [bullets(lines)] : []);
}

function provenanceLine({ locator, via, url, commit, at, sha256 }: Mirror): Line {
  return [
    code(locator),
    ` (${via})`,
    ...(url ? [", from ", code(url)] : []),
    ...(commit ? [", commit ", code(commit)] : []),
    `, mirrored ${at}, SHA-256 `,
    code(sha256),
  ];
}
