/** `schema`: the JSON Schema of a file that users write, for their editors. */

import { kinds } from "../../kinds/index.ts";
import { InputError } from "../../shared/base/errors.ts";
import { listed } from "../../shared/base/text.ts";
import { buildJsonSchema } from "../../shared/config/json-schemas.ts";
import { listUserFiles } from "../../shared/run/load.ts";
import type { Result } from "../io/output.ts";

export async function schema(name: string): Promise<Result> {
  const files = await listUserFiles(kinds);
  const file = files.get(name);
  if (!file)
    throw new InputError(`there is no schema "${name}". Choose from ${listed([...files.keys()])}.`);
  const json = buildJsonSchema(file);
  return { json, lines: [JSON.stringify(json, null, 2)] };
}
