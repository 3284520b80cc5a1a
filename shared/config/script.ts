/** A scripted coder's candidates: a JSON array whose item i is iteration i. */
import { parseDocument } from "yaml";
import { z } from "zod";
import { InputError, LimitError, messageOf } from "../errors.ts";
import { confine, type Files, sha256, tally } from "../files.ts";

import { limits } from "../limits.ts";
import type { Edits } from "../run/settings.ts";

import { displayPath, readText } from "./source.ts";

const Item = z.union([z.string(), z.record(z.string(), z.string().nullable())]);

/** Each item is stored as a blob of `Edits`, so that an iteration reads only its own. */
export function loadScript(
  path: string,

  candidate: Files,
): { items: string[]; blobs: Buffer[] } {
  const fault = (text: string): InputError => new InputError(`${displayPath(path)}: ${text}`);
  const text = readText(path, limits.scriptBytes);
  let items: unknown;
  try {
    items = JSON.parse(text);
  } catch (error) {
    if (text.trim() === "") throw fault("is empty. Write an array of candidates.");
    const line = parseDocument(text, { schema: "json" }).errors[0]?.linePos?.[0].line;
    const where = line && !messageOf(error).includes("line") ? ` near line ${line}` : "";
    throw fault(
      `is not JSON${where}: ${messageOf(error)}. JSON allows no comments or trailing commas.`,
    );
  }
  if (!Array.isArray(items) || items.length === 0) throw fault("must be an array of candidates.");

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
      if (target === undefined || target === ".") throw itemFault(`${name} leaves the problem.`);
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
