import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { z } from "zod";
import { kinds } from "../../kinds/index.ts";
import { buildJsonSchema } from "../../shared/config/json-schemas.ts";
import { listUserFiles } from "../../shared/run/load.ts";
import { pawl, root } from "../support/project.ts";

const read = (dir, path) => fs.readFileSync(join(dir, path), "utf8");

const files = await listUserFiles(kinds);
const schemaNames = [...files.keys()];

const accepts = (name, value) =>
  z.fromJSONSchema(buildJsonSchema(files.get(name))).safeParse(value);

describe("JSON Schemas", () => {
  test.each(schemaNames)("schemas/%s.schema.json is current: npm run schemas", (name) => {
    expect(JSON.parse(read(root, `schemas/${name}.schema.json`))).toEqual(
      buildJsonSchema(files.get(name)),
    );
  });

  test("they accept every example", () => {
    const paths = fs.globSync(["*.yaml", "**/{problem,claims}.yaml"], {
      cwd: join(root, "examples"),
    });
    expect(paths.length).toBeGreaterThan(20);
    for (const path of paths.filter((each) => each !== "corpus.yaml")) {
      const value = parse(read(root, `examples/${path}`), { merge: true });
      const name = /(problem|claims)\.yaml$/.exec(path)?.[1] ?? value.kind ?? "optimize";
      expect(accepts(name, value).error, path).toBeUndefined();
    }
  });

  test.each([
    ["optimize", {}],
    ["optimize", { problem: ".", budget: 2 }],
    ["optimize", { problem: ".", budgets: { total_usd: -1 } }],
    ["verify", { source: "a.md" }],
    ["problem", { sealed: { solve: "a" } }],
    ["claims", { claims: [{ id: "a" }] }],
  ])("%s refuses %j", (name, value) => expect(accepts(name, value).success).toBe(false));

  test.each(schemaNames)("every key of %s has a description", (name) => {
    const bare = (node) =>
      typeof node !== "object" || node === null
        ? []
        : [
            ...Object.keys(node.properties ?? {}).filter(
              (key) => !node.properties[key].description,
            ),
            ...Object.values(node).flatMap(bare),
          ];
    expect(bare(buildJsonSchema(files.get(name)))).toEqual([]);
  });

  test.each(schemaNames)("pawl schema prints %s", async (name) => {
    const { stdout } = await pawl(root, ["schema", name]);
    expect(JSON.parse(stdout)).toEqual(buildJsonSchema(files.get(name)));
  });
});
