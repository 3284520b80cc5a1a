import { describe, expect, test } from "vitest";
import { textFile } from "../../../shared/base/files.ts";
import { detectFormat } from "../notes/note.ts";
import { writeHeader } from "./header.ts";
import { learnSections, unknownSections } from "./headings.ts";
import { learnNaming } from "./naming.ts";
import { chooseSamples } from "./samples.ts";
import { learnStatus } from "./values.ts";

function samplesOf(notes) {
  const files = new Map(Object.entries(notes).map(([path, text]) => [path, textFile(text)]));
  const paths = [...files.keys()];
  return chooseSamples(files, ".", detectFormat(paths[0]), learnNaming(".", paths));
}

function headerAmong(notes, title = "Use a table") {
  const samples = samplesOf(notes);
  const note = {
    ...{ path: "0003-use-a-table.md", id: "NEW", number: 3, title, summary: "It is fast." },
    ...{ supersedes: [], status: learnStatus(samples), at: new Date("2031-02-03T04:05:06Z") },
  };
  return writeHeader(samples, detectFormat(Object.keys(notes)[0]), note, true);
}

/** Two records, made from one text by their numbers. */
const two = (text, extension = "md") =>
  Object.fromEntries([1, 2].map((n) => [`000${n}-a.${extension}`, text.replaceAll("@", n)]));

describe("a new note's header", () => {
  test.each([
    ["# @. Old @x\n\nDate: 2020-01-0@\n\n## Status\n", "# 3. Use a table\n\nDate: 2031-02-03"],
    [
      "---\nparent: Decisions\nnav_order: @\n---\n# Old\n",
      "---\nparent: Decisions\nnav_order: 3\n---\n# Use a table",
    ],
    [
      "---\nid: adrs-adr00@\ntitle: 'ADR00@: Old'\ndescription: About @\n---\n",
      '---\nid: adrs-adr003\ntitle: "ADR003: Use a table"\ndescription: It is fast.\n---',
    ],
    [
      '+++\ntitle = "Old"\nstatus = "Approved"\n+++\n',
      '+++\ntitle = "Use a table"\nstatus = "Approved"\n+++',
    ],
    [
      "# Decision: Old\n\n* **Status:** accepted\n* **Deciders:** Ann\n* Ticket: X-@@\n\nProse @.\n",
      "# Decision: Use a table\n\n* **Status:** accepted\n* **Deciders:**\n* Ticket:",
    ],
    [
      "# Old\n\n| | |\n|--|--|\n| Status | Accepted |\n| Superseded by: | N/A |\n",
      "# Use a table\n\n| | |\n|--|--|\n| Status | Accepted |\n| Superseded by: | N/A |",
    ],
    [
      "# Old\n\n| Status | Date | Ticket |\n|--|--|--|\n| Proposed | 2020-01-0@ | X-@@ |\n",
      "# Use a table\n\n| Status | Date | Ticket |\n|--|--|--|\n| Accepted | 2031-02-03 |  |",
    ],
    ["---\ntags:\n  - adr\n  - x@@\n---\n# Old\n", "---\ntags:\n  - adr\n---\n# Use a table"],
  ])("follows %j, however the files were saved", (text, header) => {
    expect(headerAmong(two(text))).toBe(header);
    expect(headerAmong(two(`\uFEFF${text.replaceAll("\n", "\r\n")}`))).toBe(header);
  });

  test("follows Org's drawer and keywords", () => {
    const text = `:PROPERTIES:\n:ID:  ${"a".repeat(35)}@\n:END:\n#+TITLE: Old\n#+date: [2020-01-0@ Wed]\n`;
    expect(headerAmong(two(text, "org"))).toBe(
      ":PROPERTIES:\n:ID:  NEW\n:END:\n#+TITLE: Use a table\n#+date: [2031-02-03 Mon]",
    );
  });

  test("comes from the template in a folder with no notes yet", () => {
    const template =
      "---\nstatus: {proposed | accepted}\ndate: {YYYY-MM-DD}\n---\n<!-- Copy me -->\n# {Title}\n";
    expect(headerAmong({ "template.md": template })).toBe(
      "---\nstatus: accepted\ndate: 2031-02-03\n---\n# Use a table",
    );
  });

  test("keeps a title as text", () => {
    expect(headerAmong(two("---\ntitle: Old\n---\n# Old\n"), "a: [b] #c")).toBe(
      '---\ntitle: "a: [b] #c"\n---\n# a: \\[b\\] \\#c',
    );
  });
});

describe("a new note's headings", () => {
  const headingsAmong = (notes) =>
    learnSections(samplesOf(notes), 2).map(
      ({ level, heading, isOptional }) => `${level} ${heading}${isOptional ? "?" : ""}`,
    );

  test("are the template's, without its placeholders", () => {
    const template =
      "# T\n## Context\n<!-- optional -->\n## Options\n### {option 1}\n## Links <!-- optional -->\n";
    expect(headingsAmong({ ...two("# A\n## Context\n"), "template.md": template })).toEqual([
      "2 Context",
      "2 Options?",
      "2 Links?",
    ]);
  });

  test("are Pawl's own where the notes share too few to hold a design", () => {
    const headings = headingsAmong(two("# A\n## Next steps\n"));
    expect([headings[0], headings.at(-1)]).toEqual(["2 Context?", "2 Next steps"]);
  });

  test("are those of most notes, and never those of a template for something else", () => {
    const notes = {
      ...two("# A\n## Kontext\n## Rollback\n"),
      "0003-c.md": "# C\n## Kontext\n## Odd\n",
      "templates/meeting.md": "## Agenda\n",
    };
    expect(headingsAmong(notes)).toEqual(["2 Kontext", "2 Rollback"]);
    expect(unknownSections(learnSections(samplesOf(notes), 2))).toMatchObject([
      { heading: "Rollback" },
    ]);
  });
});
