import { buffer } from "node:stream/consumers";
import * as fc from "fast-check";
import { pack } from "tar-stream";
import { describe, expect } from "vitest";
import { property, soup, unlessRefused } from "../../test/support/properties.ts";
import { untar } from "./archive.ts";

describe("an archive", () => {
  const name = soup(["a", "/", "..", ".", ".git"], 5).filter(Boolean);
  const entry = fc.record({
    name,
    linkname: name,
    type: fc.constantFrom("file", "file", "link", "symlink"),
  });
  property(
    "of a source is refused, or has only files inside its folder",
    [fc.array(entry, { maxLength: 2 })],
    async (entries) => {
      const archive = pack();
      for (const header of entries) archive.entry(header, "");
      archive.finalize();
      const tar = await buffer(archive);
      for (const [each, { mode }] of (await unlessRefused(() => untar("a", tar))) ?? []) {
        expect(each).not.toMatch(/^\/|(^|\/)(\.\.?|\.git)(\/|$)|\0|^$/);
        expect(mode).toBe("file");
      }
    },
  );
});
