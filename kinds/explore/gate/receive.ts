/** A branch's files, as a snapshot. The validator runs here, on the very bytes that are stored. */

import { isDeepStrictEqual } from "node:util";
import { errorMessage } from "../../../shared/base/errors.ts";
import { type Files, type ReadBlob, textFile } from "../../../shared/base/files.ts";
import { fenced } from "../../../shared/base/text.ts";
import { treeHash } from "../../../shared/base/trees.ts";
import { fillIn } from "../../../shared/run/forms.ts";
import type { Received, Refusal, Submission } from "../../../shared/run/moves.ts";
import { strayIn } from "../../../shared/run/received.ts";
import { must } from "../../../shared/run/state.ts";
import { unknownSections } from "../conventions/headings.ts";
import { headingKey } from "../notes/topics.ts";
import { DESIGN_FILE, readDesign } from "../schemas/design-file.ts";
import { forms } from "../schemas/forms.ts";
import type { Content } from "../schemas/records.ts";
import { conventionsOf } from "../state/conventions.ts";
import { findSnapshot, type Run, type Types } from "../state/state.ts";
import { checks, type Subject, validate } from "./validator.ts";

/** Written by the gate, so that the same files from two branches are two snapshots. */
const STAMP_FILE = "submission.json";

export function receive(
  run: Run,
  { work, files, form }: Submission,
  read: ReadBlob,
): Received<Types> | Refusal {
  const design = must(run.kindState.designs, work.packet?.[0] ?? "");
  const stray = strayIn(files);
  if (stray) return { refused: `${stray} is not a regular file inside your workspace` };
  const stamped = (own: Files, content: Content, more?: string): Received<Types> | Refusal => {
    const stamp = textFile(JSON.stringify([design.id, work.coderId, work.number, more]));
    const all = new Map([...own, [STAMP_FILE, stamp]]);
    // An attempt that takes over from a lost one may hand in the same again, and gets its verdict.
    const isSecond = design.submittedIn === work && !run.nodes.has(treeHash(all));
    return isSecond
      ? { refused: `${design.id} has been submitted. Reply without a tool call` }
      : { files: all, content };
  };

  if (form?.name === "report_blocked") {
    const report = fillIn(form.name, forms.report_blocked, form.input);
    if ("refused" in report) return report;
    return stamped(
      new Map(),
      { kind: "blockage", design: design.id, ...report.filled },
      report.filled.dependency,
    );
  }
  if (form?.name !== "submit_design" && form?.name !== "check_design")
    return { refused: "a design is submitted with submit_design" };
  const text = files.get(DESIGN_FILE)?.bytes.toString();
  const proposal = text === undefined ? `there is no ${DESIGN_FILE}` : readDesign(text);
  const isAnswer = form.name === "check_design";
  if (typeof proposal === "string") return { refused: proposal, isAnswer };

  const subject = { run, design, proposal, files, read };
  const result = validateSafely(subject);
  if (isAnswer && !result.crash)
    return { refused: adviceOn(result) + adviceOnSections(subject), isAnswer };
  if (design.submittedIn !== work) {
    // Neither is the branch's fault, so neither is held against the design.
    const untimely = checks.legal_transition(subject) || checks.valid_parents(subject);
    if (untimely) return { refused: `${untimely}. Reply without a tool call` };
    if (
      isDeepStrictEqual(asStored(proposal), asStored(findSnapshot(design.nodes.at(-1))?.proposal))
    )
      return { refused: "a revision must change the design" };
  }
  return stamped(files, { kind: "design", design: design.id, proposal, ...result });
}

type Validation = Pick<Content & { kind: "design" }, "findings" | "vetoes" | "crash">;

function validateSafely(subject: Subject): Validation {
  try {
    return validate(subject);
  } catch (error) {
    return { findings: [], vetoes: [], crash: errorMessage(error) };
  }
}

function asStored(value: unknown): unknown {
  return JSON.parse(JSON.stringify(value ?? null));
}

function adviceOn({ findings, vetoes }: Validation): string {
  const faults = new Set([
    ...findings.map(({ fault }) => fault),
    ...vetoes.map(({ reason }) => reason),
  ]);
  return faults.size === 0
    ? "It passes the validator. Its tests and falsifier are run when you submit it."
    : `As it stands it would be pruned:\n${fenced([...faults].join("\n"))}`;
}

/** A design is not refused for this, since its note can still be written. */
function adviceOnSections({ run, proposal, read }: Subject): string {
  const { sections } = conventionsOf(run.problem, read);
  const given = Object.keys(proposal.sections ?? {});
  const isIn = (headings: string[], heading: string): boolean =>
    headings.map(headingKey).includes(headingKey(heading));
  const missing = unknownSections(sections).filter(
    ({ heading, isOptional }) => !isOptional && !isIn(given, heading),
  );
  const stray = given.filter(
    (name) =>
      !isIn(
        sections.map(({ heading }) => heading),
        name,
      ),
  );
  return [
    missing.length > 0 &&
      `\nIts note would have nothing under these headings, which \`sections:\` can fill. That is right for any that only a person could:\n${fenced(missing.map(({ heading }) => heading).join("\n"))}`,
    stray.length > 0 &&
      `\nThe notes have none of these headings, so their text would be left out:\n${fenced(stray.join("\n"))}`,
  ]
    .filter(Boolean)
    .join("");
}
