import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { root } from "../../test/support/project.ts";
import { openApi } from "./openapi.ts";

test("docs/openapi.json is what the route table gives: run npm run openapi", () => {
  expect(JSON.parse(readFileSync(join(root, "docs/openapi.json"), "utf8"))).toEqual(
    JSON.parse(JSON.stringify(openApi())),
  );
});
