import { crc32 } from "node:zlib";
import * as fc from "fast-check";
import { describe, expect } from "vitest";
import { bytes, property, soup } from "../../../test/support/properties.ts";
import { readPicture } from "./pictures.ts";

describe("a picture", () => {
  const u32 = (number) => Buffer.from(number.toString(16).padStart(8, "0"), "hex");
  const chunk = (type, ...data) => {
    const body = Buffer.concat([Buffer.from(type), ...data]);
    return [u32(body.length - 4), body, u32(crc32(body))];
  };
  const side = fc.integer({ min: 1, max: 10_000 });

  property(
    "in PNG has its size, and is refused if cut short or damaged",
    [side, side, bytes, fc.nat()],
    (width, height, pixels, place) => {
      const png = Buffer.concat([
        Buffer.from("89504e470d0a1a0a", "hex"),
        ...chunk("IHDR", u32(width), u32(height), Buffer.from([8, 2, 0, 0, 0])),
        ...chunk("IDAT", pixels),
        ...chunk("IEND"),
      ]);
      expect(readPicture(png).pixels).toEqual({ width, height });
      const at = place % png.length;
      expect(readPicture(png.subarray(0, at))).toBeUndefined();
      png[at] ^= 1;
      expect(readPicture(png)).toBeUndefined();
    },
  );

  property(
    "in JPEG has its size, past any comment",
    [side, side, bytes, fc.nat()],
    (width, height, comment, place) => {
      const jpeg = Buffer.concat([
        ...[Buffer.from("ffd8", "hex"), u32(0xfffe0002 + comment.length), comment],
        ...[Buffer.from("ffc0000b08", "hex"), u32(height * 2 ** 16 + width), Buffer.from([1])],
      ]);
      expect(readPicture(jpeg).pixels).toEqual({ width, height });
      expect(readPicture(jpeg.subarray(0, place % jpeg.length))).toBeUndefined();
    },
  );

  const inert = soup(["<g>", "</g>", '<use href="#a"/>', "<text>on</text>", "<!-- $\\pi$ -->"]).map(
    (text) => text.replace(/\\(?!pi)/g, ""),
  );
  const active = fc.constantFrom(
    ...["<script>a()</script>", "<s:SCRIPT/>", "<foreignObject/>", '<g\nonload = "a()"/>'],
    ...["<image href='a.png'/>", '<use xlink:href="a.svg#b"/>', '<g fill="url(a.svg)"/>'],
    ...["<style>@import 'a';</style>", '<!-- > --><set to="a"/><!-- -->'],
  );
  property(
    "in SVG is refused if anything in it could run or fetch",
    [inert, active, inert],
    (before, part, after) => {
      const svg = (inner) => readPicture(Buffer.from(`<svg>${before}${inner}${after}</svg>`));
      expect(svg("").extension).toBe("svg");
      expect(svg(part)).toBeUndefined();
    },
  );
});
