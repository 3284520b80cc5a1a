import { Readable } from "node:stream";
import * as fc from "fast-check";
import { describe, expect } from "vitest";
import { bytes, chunksOf, property, sizes, unicode } from "../../test/support/properties.ts";
import { unwrap, wrap } from "./parcel.ts";

describe("an archive", () => {
  const parcel = fc.record({ json: fc.array(unicode), blobs: fc.array(bytes, { maxLength: 3 }) });
  property(
    "in a request gives back its parcel, and if cut short no part of a blob",
    [parcel, sizes, fc.nat()],
    async ({ json, blobs }, lengths, cut) => {
      const { type, bytes: body } = await wrap({ json, blobs });
      const hex = (all) => all.map((blob) => blob.toString("hex"));
      const read = (some) => unwrap(type, Readable.from(chunksOf(some, lengths)));
      const whole = await read(body);
      expect([whole.json, hex(whole.blobs)]).toEqual([json, hex(blobs)]);
      const short = await read(body.subarray(0, cut % body.length)).catch(() => ({ blobs: [] }));
      expect(hex(short.blobs)).toEqual(hex(blobs).slice(0, short.blobs.length));
    },
  );
});
