/** The conventions of the folder that a design would go to, as the run's frozen notes show them. */
import type { Files, ReadBlob } from "../../../shared/base/files.ts";
import { learnSections, type Section } from "../conventions/headings.ts";
import { findIndex } from "../conventions/index-entry.ts";
import { commonest } from "../conventions/majority.ts";
import { learnMarkup, type Markup } from "../conventions/markup.ts";
import { learnNaming, type Naming, siblingsIn } from "../conventions/naming.ts";
import { chooseSamples, type Samples } from "../conventions/samples.ts";
import { commonFormat, type Format } from "../notes/note.ts";
import type { Problem } from "../schemas/records.ts";
import { readCitable } from "./citations.ts";

export interface Conventions {
  files: Files;
  samples: Samples;
  sections: Section[];
  markup: Markup;
  index: string | undefined;
}

const learnt = new WeakMap<Problem, Conventions>();

/** Only notes in view are read, so nothing of a private note can reach a design or a report. */
export function conventionsOf(problem: Problem, read: ReadBlob): Conventions {
  const known = learnt.get(problem);
  if (known) return known;
  const { designFolder, index } = problem.destination;
  const { notes: files } = readCitable(problem, read);
  const format = formatOf(problem);
  const samples = chooseSamples(files, designFolder, format, namingOf(problem));
  const levels = samples.notes.flatMap(({ sections }) => sections[0]?.level ?? []);
  const conventions = {
    files,
    samples,
    sections: learnSections(samples, format === "org" ? 1 : Math.min(commonest(levels) ?? 2, 3)),
    markup: learnMarkup(samples, format),
    index: index ?? findIndex(problem.notes, files, designFolder),
  };
  learnt.set(problem, conventions);
  return conventions;
}

export function namingOf({ destination, notes }: Problem): Naming {
  return (
    destination.naming ??
    learnNaming(
      destination.designFolder,
      notes.map(({ path }) => path),
    )
  );
}

export function formatOf({ destination, notes, format }: Problem): Format {
  const siblings = siblingsIn(
    destination.designFolder,
    notes.map(({ path }) => path),
  );
  return siblings.length > 0 ? commonFormat(siblings) : format;
}
