/** The headings that a new note should have. */
import { isRecord } from "../notes/decisions.ts";
import { headingKey, type Topic, topicOf } from "../notes/topics.ts";
import { highest, inMost } from "./majority.ts";
import { headingKeys, type Sample, type Samples } from "./samples.ts";

export interface Section {
  level: number;
  heading: string;
  topic: Topic | undefined;
  /** It is left out if there is nothing to put under it. */
  isOptional: boolean;
  /** What the template says under it, or else what the latest note does. */
  guidance: string;
  /** What the folder's notes say under it. */
  examples: string[];
}

/** For a folder whose notes share no headings. */
const OWN = [
  "Context",
  "Decision",
  "Evidence",
  "Consequences",
  "Acceptance criteria",
  "Alternatives",
  "Sources",
];
const PLACEHOLDER = /^\W*(\\?[[{<].*[\]}>]|…|\.\.\.)\W*$|\{\{|<%|\boption \w$/i;
const ASIDE: (Topic | undefined)[] = ["status", "date", "changelog", "links"];

export function learnSections({ notes, template }: Samples, topLevel: number): Section[] {
  const isPattern =
    notes.length > 1 || notes.some((note) => isRecord(note) || note.number !== undefined);
  const usual = inMost(isPattern ? notes.map(headingKeys) : []);
  const model = template?.sections.length
    ? template
    : highest(notes, (note) => usual.intersection(new Set(headingKeys(note))).size);
  const learnt = (model?.sections ?? []).flatMap(({ level, text, line }): Section | [] => {
    const key = headingKey(text);
    const heading = text.replace(/<!--.*?-->|\(optional\)/gi, "").trim();
    if (!model || !key || (model === template ? PLACEHOLDER.test(heading) : !usual.has(key)))
      return [];
    const guidance = textUnder(model, key) ?? "";
    const above = model.lines[line - 2] ?? "";
    const isMarked =
      /optional/i.test(text + (above.startsWith("<!--") ? above : "")) ||
      /^\W*optional/i.test(guidance);
    const examples = notes.flatMap((note) => textUnder(note, key) ?? []);
    const isOptional = model === template && isMarked && !usual.has(key);
    return { level, heading, topic: topicOf(text), isOptional, guidance, examples };
  });
  const sections = learnt.filter(
    ({ heading }, at) => learnt.findIndex((other) => other.heading === heading) === at,
  );
  // A design cannot be written under one heading such as "Next steps".
  const main = sections.filter(({ topic }) => !ASIDE.includes(topic));
  if (main.length > 1 || main.some(({ topic }) => topic === "context" || topic === "decision"))
    return sections;

  const level = sections[0]?.level ?? topLevel;
  const own = OWN.map(
    (heading): Section => ({
      ...{ level, heading, topic: topicOf(heading) },
      ...{ isOptional: true, guidance: "", examples: [] },
    }),
  ).filter(({ topic }) => !sections.some((section) => section.topic === topic));
  const { before = [], after = [] } = Object.groupBy(sections, ({ topic }) =>
    topic === "links" || !ASIDE.includes(topic) ? "after" : "before",
  );
  return [...before, ...own, ...after];
}

function textUnder({ sections, lines }: Sample, key: string): string | undefined {
  const at = sections.findIndex(({ text }) => headingKey(text) === key);
  const [own, next] = [sections[at], sections[at + 1]];
  if (!own) return undefined;
  // A comment just above the next heading is about that one.
  return lines
    .slice(own.line, next && next.line - 1)
    .join("\n")
    .replace(/\n<!--.*-->$/, "")
    .trim();
}

/** The headings that no field of a design can fill, and that its author is therefore asked to write. */
export function unknownSections(sections: readonly Section[]): Section[] {
  return sections.filter(
    ({ topic, level }, at) => !topic && (sections[at + 1]?.level ?? 0) <= level,
  );
}
