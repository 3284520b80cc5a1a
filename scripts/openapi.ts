/** `npm run openapi` writes docs/openapi.json from the route table. */
import { writeFileSync } from "node:fs";
import { openApi } from "../shared/http/openapi.ts";

writeFileSync(new URL("../docs/openapi.json", import.meta.url), `${JSON.stringify(openApi())}\n`);
