/** A claim's check, from its entry in a claims file. */
import { split } from "shlex";
import { errorMessage } from "../../../shared/base/errors.ts";
import { confine, parentFolders } from "../../../shared/base/files.ts";
import { placeholdersIn } from "../../../shared/base/template.ts";
import { listed } from "../../../shared/base/text.ts";
import type { ClaimEntry } from "../schemas/claims-file.ts";
import { type EvidenceType, isNumerical, settledBy } from "../schemas/evidence-types.ts";
import type { Check, ProgramCheck } from "../schemas/records.ts";

export type Complain = (key: PropertyKey[], text: string) => undefined;

const PLACEHOLDERS = ["python", "data", "evidence", "tolerance", "source"];

export function compileCheck(
  { check, formal, lean }: ClaimEntry,
  needed: EvidenceType,
  complain: Complain,
): Check | undefined {
  if (check) return compileProgram(check, needed, (key, text) => complain(["check", ...key], text));
  const evidence = settledBy[needed].includes("exact_proof") ? "exact_proof" : needed;
  const units = Object.entries(formal?.units ?? {});
  if ((formal || lean) && units.length > 0 !== (needed === "dimensional_consistency"))
    complain(
      ["evidence"],
      'must be dimensional_consistency if "formal" has "units", and only then.',
    );
  if (lean) return { evidence, lean };
  if (!formal) return undefined;
  const { claim, given = [] } = formal;
  const [variables, definitions] = [
    Object.entries(formal.for ?? {}),
    Object.entries(formal.where ?? {}),
  ];
  return { evidence, formal: { claim, variables, given, definitions, units } };
}

function compileProgram(
  entry: NonNullable<ClaimEntry["check"]>,
  needed: EvidenceType,
  complain: Complain,
): ProgramCheck {
  const { gives: evidence = needed, data, positive, negatives, tolerance } = entry;
  if (!settledBy[needed].includes(evidence))
    complain(
      ["gives"],
      `${evidence} cannot settle a claim that needs ${needed}. Only ${listed(settledBy[needed])} can.`,
    );
  if (isNumerical(evidence) && tolerance === undefined)
    complain(["tolerance"], `missing. A check that gives ${evidence} must state one.`);
  if (!isNumerical(evidence) && tolerance !== undefined)
    complain(
      ["tolerance"],
      `makes it numerical, and that is never ${evidence}. Remove it, or change the evidence type.`,
    );
  if (new Set([data, positive, ...negatives]).size < negatives.length + 2)
    complain(
      [],
      "data, positive and negatives must all differ. The controls are instances whose truth is known.",
    );
  const specimen = Object.entries(entry.positive_evidence ?? {});
  for (const [path] of specimen.filter(([each]) => confine(each) !== each || each === "."))
    complain(["positive_evidence", path], "must be a plain relative path.");
  const paths = new Set(specimen.map(([path]) => path));
  for (const path of paths
    .values()
    .filter((each) => parentFolders(each).some((up) => paths.has(up))))
    complain(["positive_evidence", path], "is inside another, which is a file. Rename one.");
  const command = compileCommand(entry.run, complain);
  return { command, evidence, data, positive, negatives, specimen, tolerance };
}

function compileCommand(line: string, complain: Complain): string[] {
  let words: string[] = [];
  try {
    words = split(line.replaceAll("\u00a0", " "));
  } catch (error) {
    complain(["run"], `${errorMessage(error)}. Close the quote, or escape it.`);
    return words;
  }
  if (line.includes("\0"))
    complain(["run"], "has a NUL character, which no command can. Remove it.");
  const names = words.flatMap(placeholdersIn);
  const unknown = names.find((name) => !PLACEHOLDERS.includes(name));
  if (unknown !== undefined)
    complain(
      ["run"],
      `{${unknown}} is not one of {${PLACEHOLDERS.join("}, {")}}. Write {{ and }} for literal braces.`,
    );
  if (!names.includes("data"))
    complain(["run"], "must be given {data}, or it cannot tell the claim from its controls.");
  return words;
}
