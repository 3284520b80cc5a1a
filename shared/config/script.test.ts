import { writeFileSync } from "node:fs";
import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { afterAll, describe, expect } from "vitest";
import {
  property,
  resaved,
  soup,
  unicode,
  unlessRefused,
  word,
} from "../../test/support/properties.ts";
import { textFile } from "../base/files.ts";
import { loadScript } from "./script.ts";

describe("a script", async () => {
  const dir = await mkdtempDisposable(join(tmpdir(), "pawl-test-"));
  afterAll(dir.remove);
  const movesOf = (text) => {
    writeFileSync(join(dir.path, "script.json"), text);
    const { blobs } = loadScript(join(dir.path, "script.json"), new Map([["a", textFile("")]]));
    return blobs.map((blob) => JSON.parse(blob));
  };

  property("gives each candidate's very text", [fc.array(unicode, { minLength: 1 })], (texts) => {
    for (const saved of resaved(JSON.stringify(texts, null, 1)))
      expect(movesOf(saved)).toEqual(texts.map((text) => [{ edits: [["a", text]] }]));
  });

  const edit = fc.dictionary(soup(["a", "/", "..", "."], 5), fc.option(word), { maxKeys: 2 });
  const items = fc.array(fc.oneof(edit, edit, fc.jsonValue({ maxDepth: 2 })), { maxLength: 2 });
  property("is refused, or edits only inside the problem", [items], async (given) => {
    const moves = (await unlessRefused(() => movesOf(JSON.stringify(given)))) ?? [];
    for (const [path] of moves.flat().flatMap(({ edits = [] }) => edits))
      expect(path).not.toMatch(/^\/|(^|\/)\.\.?(\/|$)|\0|^$/);
  });
});
