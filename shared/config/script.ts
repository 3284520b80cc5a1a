/** A scripted coder's candidates: a JSON array whose item i is iteration i. */
import { z } from "zod";
import { InputError, LimitError, messageOf } from "../errors.ts";
import { confine, type Files, matcher, sha256, tally } from "../files.ts";
import type { Problem } from "../kinds/optimize/schemas.ts";
import { limits } from "../limits.ts";
import type { Edits } from "../run/settings.ts";
import { didYouMean } from "../text.ts";
import { displayPath, readText } from "./source.ts";

const Item = z.union([z.string(), z.record(z.string(), z.string().nullable())]);

/** Each item is stored as a blob of `Edits`, so that an iteration reads only its own. */
export function loadScript(
  path: string,
  problem: Problem,
  candidate: Files,
): { items: string[]; blobs: Buffer[] } {
  const fault = (text: string): InputError => new InputError(`${displayPath(path)}: ${text}`);
  const text = readText(path, limits.scriptBytes);
  let items: unknown;
  try {
    items = JSON.parse(text);
  } catch (error) {
    throw fault(`is not JSON: ${messageOf(error)}. JSON allows no comments or trailing commas.`);
  }
  if (!Array.isArray(items) || items.length === 0) throw fault("must be an array of candidates.");

  const isCandidate = matcher(problem.candidate);
  const [onlyFile] = candidate.size === 1 ? candidate.keys() : [];
  const blobs = items.map((value, index) => {
    const itemFault = (reason: string): InputError => fault(`item ${index + 1}: ${reason}`);
    const { data: item } = Item.safeParse(value);
    if (item === undefined) throw itemFault('must be source text, or {"path": "source"}.');
    if (typeof item === "string" && !onlyFile) {
      throw itemFault('the candidate has several files, so write {"path": "source"}.');
    }
    const count = tally(limits.candidate);
    const written =
      typeof item === "string" ? [[`${onlyFile}`, item] as const] : Object.entries(item);
    const edits: Edits = written.map(([name, content]) => {
      const target = confine(name);
      if (target === undefined || !isCandidate(target)) {
        throw itemFault(
          `${name} is not part of the candidate.${didYouMean(name, candidate.keys())}`,
        );
      }
      try {
        count(target, Buffer.byteLength(content ?? ""));
      } catch (error) {
        throw error instanceof LimitError ? itemFault(`${error.message}.`) : error;
      }
      return [target, content];
    });
    return Buffer.from(JSON.stringify(edits));
  });
  return { items: blobs.map(sha256), blobs };
}
