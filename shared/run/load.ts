/** Loads a run file of any kind. */

import { resolve } from "node:path";
import { z } from "zod";
import type { UserFile } from "../config/json-schemas.ts";
import type { LoadedRun, LoadOptions } from "../config/loaded-run.ts";
import { choice } from "../config/schemas/fields.ts";
import { Source } from "../config/source.ts";
import { findKind, type Kind } from "./kind.ts";

export async function loadRun(
  kinds: readonly Kind[],
  path: string,
  options: LoadOptions = {},
): Promise<LoadedRun> {
  const source = new Source(resolve(path));
  const loader = await detectKind(kinds, source).loader();
  return loader.load(source, options);
}

/** Which keys are right depends on the kind, so a wrong one is the only fault worth naming. */
function detectKind(kinds: readonly Kind[], source: Source): Kind {
  const [usual = "", ...others] = kinds.map(({ name }) => name);
  if (source.peek("kind") !== undefined) {
    const file = z.looseObject({ kind: choice([usual, ...others]).default(usual) });
    return findKind(kinds, source.parse(file).kind);
  }
  const implied = kinds.find(({ impliedByKey: key }) => key && source.peek(key) !== undefined);
  return implied ?? findKind(kinds, usual);
}

/** The files that users write for any kind, by the name that `pawl schema` takes. */
export async function listUserFiles(kinds: readonly Kind[]): Promise<Map<string, UserFile>> {
  const loaders = await Promise.all(kinds.map((kind) => kind.loader()));
  return new Map(loaders.flatMap(({ files }) => Object.entries(files)));
}
