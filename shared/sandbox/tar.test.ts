import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { describe, expect } from "vitest";
import { bytes, chunksOf, property, sizes, unlessRefused } from "../../test/support/properties.ts";
import { LimitError } from "../base/errors.ts";
import { inflate, untar } from "../sources/archive.ts";
import { fromTar, toTar } from "./tar.ts";

describe("an archive", () => {
  const part = fc.constantFrom(
    "a",
    "b c",
    "é",
    "😀",
    "-",
    "a\nb",
    "a\\b",
    "x".repeat(99),
    "й".repeat(70),
  );
  const path = fc
    .array(part, { minLength: 1, maxLength: 3 })
    .map((parts) => `${parts.join("/")}.f`);
  const file = fc.record({ mode: fc.constantFrom("file", "executable"), bytes });
  const link = fc.record({ mode: fc.constant("link"), bytes: path.map(Buffer.from) });
  const filesOf = (each) =>
    fc.array(fc.tuple(path, each), { maxLength: 3 }).map((all) => new Map(all));
  /** Buffers are slow to compare byte by byte. */
  const shown = (files) =>
    [...files].map(([name, each]) => [name, each.mode, each.bytes.toString("hex")]);

  property(
    "of a sandbox gives back its files, in any chunks, up to the limit",
    [filesOf(fc.oneof(file, link)), sizes],
    async (files, lengths) => {
      const chunks = chunksOf(
        await buffer(toTar([{ files, mtimeMs: 0 }], { root: "work" })),
        lengths,
      );
      const total = files.values().reduce((sum, each) => sum + each.bytes.length, 0);
      const read = (most) =>
        fromTar(Readable.from(chunks), {
          keep: () => true,
          limit: { name: "it", bytes: most, fileCount: 3 },
        });
      expect(shown(await read(total))).toEqual(shown(files));
      if (total > 0) await expect(read(total - 1)).rejects.toThrow(LimitError);
    },
  );

  property(
    "of a source gives back its files, and if cut short no part of one",
    [filesOf(file), fc.nat()],
    async (files, cut) => {
      const tar = await buffer(toTar([{ files, mtimeMs: 0 }], { root: "" }));
      expect(shown(await untar("a", await inflate("a", gzipSync(tar))))).toEqual(shown(files));
      const some = (await unlessRefused(() => untar("a", tar.subarray(0, cut % tar.length)))) ?? [];
      expect(shown(some)).toEqual(shown(files).slice(0, some.size ?? 0));
    },
  );
});
