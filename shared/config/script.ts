/**
 * A scripted agent's moves. They are a JSON array with an item for each iteration or, in a run of any
 * kind but `optimize`, an object whose keys are cues that name pieces of work.
 */
import { z } from "zod";
import { errorMessage, InputError, LimitError } from "../base/errors.ts";
import { confine, type Files, sha256, tally } from "../base/files.ts";
import { limits } from "../base/limits.ts";
import { displayPath, readText } from "../base/user-files.ts";
import type { Edits, Moves } from "../events/settings.ts";
import { parseDocument, YamlLimitError } from "./yaml.ts";

const Candidate = z.union([z.string(), z.record(z.string(), z.string().nullable())]);
const ToolUse = z.tuple([z.string(), z.record(z.string(), z.unknown())]);

/** Each item is stored as a blob of `Moves`, so that an iteration reads only its own. */
export function loadScript(
  path: string,
  candidate: Files | undefined,
): { items: string[]; cues: string[] | undefined; blobs: Buffer[] } {
  const fault = (text: string): InputError => new InputError(`${displayPath(path)}: ${text}`);
  const text = readText(path, limits.scriptBytes);
  let items: unknown;
  try {
    items = JSON.parse(text);
  } catch (error) {
    if (text.trim() === "") throw fault("is empty. Write an array of candidates.");
    const line = lineOfFault(text);
    const where = line && !errorMessage(error).includes("line") ? ` near line ${line}` : "";
    throw fault(
      `is not JSON${where}: ${errorMessage(error)}. JSON allows no comments or trailing commas.`,
    );
  }
  const cued = candidate ? undefined : z.record(z.string(), z.unknown()).safeParse(items).data;
  const cues = cued && Object.keys(cued);
  if (cued) items = Object.values(cued);
  if (!Array.isArray(items) || items.length === 0) throw fault("must be an array of candidates.");

  const [onlyFile] = candidate?.size === 1 ? candidate.keys() : [];
  const blobs = items.map((item, index) => {
    const itemFault = (reason: string): InputError =>
      fault(`item ${cues?.[index] ?? index + 1}: ${reason}`);
    if (ToolUse.safeParse(item).success)
      throw itemFault('is a tool call by itself. Put it in a list of moves: [["tool", {...}]].');
    const moves: Moves = [item].flat().map((move) => {
      const { data: use } = ToolUse.safeParse(move);
      return use
        ? { tool: use[0], json: JSON.stringify(use[1]) }
        : { edits: readEdits(move, onlyFile, itemFault) };
    });
    return Buffer.from(JSON.stringify(moves));
  });
  return { items: blobs.map(sha256), cues, blobs };
}

/** `JSON.parse` does not always say where it stopped, and JSON is also YAML. */
function lineOfFault(text: string): number | undefined {
  try {
    return parseDocument(text, { schema: "json" }).errors[0]?.linePos?.[0].line;
  } catch (error) {
    if (error instanceof YamlLimitError) return error.line;
    throw error;
  }
}

function readEdits(
  move: unknown,
  onlyFile: string | undefined,
  fault: (reason: string) => InputError,
): Edits {
  const { data: given } = Candidate.safeParse(move);
  if (given === undefined)
    throw fault('must be source text, {"path": "source"}, or a list of those and ["tool", {...}].');
  if (typeof given === "string" && !onlyFile)
    throw fault('the candidate has several files, so write {"path": "source"}.');
  const count = tally(limits.candidate);
  const written =
    typeof given === "string" ? [[`${onlyFile}`, given] as const] : Object.entries(given);
  return written.map(([name, content]) => {
    const target = confine(name);
    if (target === undefined || target === ".") throw fault(`${name} leaves the problem.`);
    try {
      count(target, Buffer.byteLength(content ?? ""));
    } catch (error) {
      throw error instanceof LimitError ? fault(`${error.message}.`) : error;
    }
    return [target, content];
  });
}
