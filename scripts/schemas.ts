/** `npm run schemas` writes schemas/ from the zod schemas. */

import { writeFileSync } from "node:fs";
import { kinds } from "../kinds/index.ts";
import { buildJsonSchema } from "../shared/config/json-schemas.ts";
import { listUserFiles } from "../shared/run/load.ts";

for (const [name, file] of await listUserFiles(kinds)) {
  const path = new URL(`../schemas/${name}.schema.json`, import.meta.url);
  writeFileSync(path, `${JSON.stringify(buildJsonSchema(file))}\n`);
}
