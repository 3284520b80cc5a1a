/** `npm run schemas` writes schemas/ from the zod schemas. */
import { writeFileSync } from "node:fs";
import { buildJsonSchema, schemaNames } from "../shared/config/json-schemas.ts";

for (const name of schemaNames) {
  const path = new URL(`../schemas/${name}.schema.json`, import.meta.url);
  writeFileSync(path, `${JSON.stringify(buildJsonSchema(name))}\n`);
}
