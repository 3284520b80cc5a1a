/** YAML that is small on disk and huge once read is refused by every reader, with its line. */

import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readNotes } from "../../kinds/explore/notes/read.ts";
import { readDesign } from "../../kinds/explore/schemas/design-file.ts";
import { openEvolve } from "../../kinds/optimize/load/peers/openevolve.ts";
import { folder } from "../../test/support/project.ts";
import { loadScript } from "./script.ts";
import { Source } from "./source.ts";
import { parse } from "./yaml.ts";

const chain = (first, next, length) =>
  [
    `a0: &a0 ${first}`,
    ...Array.from({ length }, (_, n) => `a${n + 1}: &a${n + 1} ${next(`*a${n}`)}`),
  ].join("\n");

const DEEP = "nested more than 100 levels deep";
const LARGE = "aliases repeat too much";

describe.each([
  ["open brackets", `a: ${"[".repeat(20_000)}`, DEEP],
  ["mappings", `a: ${"{a: ".repeat(500)}${"}".repeat(500)}`, DEEP],
  ["lists on one line", `a:\n  ${"- ".repeat(5_000)}x`, DEEP],
  ["keys that are mappings", `${"? ".repeat(5_000)}x`, DEEP],
  ["depth through aliases", chain("[]", (last) => `[${last}]`, 150), DEEP],
  ["doubled lists", chain("[x]", (last) => `[${last}, ${last}]`, 40), LARGE],
  ["doubled empty lists", chain("[]", (last) => `[${last}, ${last}]`, 40), LARGE],
  ["doubled merges", chain("{}", (last) => `{<<: [${last}, ${last}]}`, 40), LARGE],
  ["one long text", `a: &a ${"x".repeat(9_000)}\nb: [${"*a,".repeat(2_000)}]`, LARGE],
  ["a merge of itself", "a: &a {b: 1, <<: *a}", "holds an alias of itself"],
])("%s", (_, text, cause) => {
  const placed = new RegExp(`config.yaml:\\d+: .*${cause}`);

  test("in a run file, or in a peer's config", () => {
    const dir = folder({ "config.yaml": text });
    expect(() => new Source(join(dir, "config.yaml"))).toThrow(placed);
    expect(() => openEvolve.read(dir, join(dir, "config.yaml"))).toThrow(placed);
  });

  test("in what an agent submits", () => {
    expect(readDesign(text)).toContain(cause);
  });

  test("in a note's front matter", () => {
    const dir = folder({ "bad.md": `---\n${text}\n---\n`, "good.md": "" });
    const { files, notices } = readNotes(dir, { scope: ["."] });
    expect([...files.keys()]).toEqual(["good.md"]);
    expect(notices).toEqual([expect.stringMatching(`^bad.md was left out.*${cause}`)]);
  });
});

test("a script of open brackets is refused as bad JSON", () => {
  const path = join(folder({ "script.json": "[".repeat(4_000_000) }), "script.json");
  expect(() => loadScript(path, undefined)).toThrow("script.json: is not JSON");
});

test("ordinary nesting, and one value shared many times, are read", () => {
  expect(JSON.stringify(parse(`${"[".repeat(100)}1${"]".repeat(100)}`))).toHaveLength(201);
  expect(parse(`a: &a {n: 1}\nb: [${"*a,".repeat(500)}]`).b).toEqual(Array(500).fill({ n: 1 }));
});
