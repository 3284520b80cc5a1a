/** What a file's bytes say it is. pdflatex gives up on the whole paper at one bad picture. */
import { crc32 } from "node:zlib";
import type { Figure } from "../../../shared/document/blocks.ts";

export type Picture = Pick<Figure, "mediaType" | "pixels"> & { extension: string };
type Pixels = Figure["pixels"];

const MOST_PIXELS_A_SIDE = 10_000;
const PNG_START = Buffer.from("89504e470d0a1a0a0000000d49484452", "hex");
/** The bit depths of each colour type. */
const PNG_DEPTHS = [[1, 2, 4, 8, 16], [], [8, 16], [1, 2, 4, 8], [8, 16], [], [8, 16]];
/** What could run or fetch something if the file were opened by itself, and not as an image. */
const ACTIVE_SVG =
  /[<:](script|foreignObject|set|animate)|\/xhtml|<!(ENTITY|ATTLIST)|<\?xml-stylesheet|\son\w+\s*=|@import|image-set|\\|&#|href\s*=\s*["'](?!#|data:image\/(png|jpeg);)|url\((?!["']?#)/i;

export function readPicture(bytes: Buffer): Picture | undefined {
  const png = pngPixels(bytes);
  const pixels = png ?? jpegPixels(bytes);
  if (!pixels) {
    if (!isInertSvg(bytes)) return undefined;
    return { extension: "svg", mediaType: "image/svg+xml", pixels };
  }
  if (Object.values(pixels).some((side) => side < 1 || side > MOST_PIXELS_A_SIDE)) return undefined;
  return { extension: png ? "png" : "jpg", mediaType: png ? "image/png" : "image/jpeg", pixels };
}

/** Every chunk must be whole. The compressed pixels are not unpacked. */
function pngPixels(bytes: Buffer): Pixels {
  if (bytes.length < 33 || !bytes.subarray(0, 16).equals(PNG_START)) return undefined;
  const [depth = 0, colour = 0, compression, filter, interlace = 0] = bytes.subarray(24, 29);
  if (!PNG_DEPTHS[colour]?.includes(depth) || compression || filter || interlace > 1) {
    return undefined;
  }
  let critical = "";
  for (let at = 8; at < bytes.length && !critical.endsWith("IEND"); ) {
    const end = at + 12 <= bytes.length ? at + 8 + bytes.readUInt32BE(at) : bytes.length;
    if (end + 4 > bytes.length) return undefined;
    if (crc32(bytes.subarray(at + 4, end)) !== bytes.readUInt32BE(end)) return undefined;
    const type = bytes.toString("latin1", at + 4, at + 8);
    if (!/^[a-z][a-zA-Z]{3}$/.test(type)) critical += type;
    at = end + 4;
  }
  const order = colour === 3 ? /^IHDRPLTE(IDAT)+IEND$/ : /^IHDR(PLTE)?(IDAT)+IEND$/;
  if (!order.test(critical)) return undefined;
  return { width: bytes.readUInt32BE(16), height: bytes.readUInt32BE(20) };
}

/** Reads as far as pdflatex does: to a baseline or progressive frame. */
function jpegPixels(bytes: Buffer): Pixels {
  if (bytes[0] !== 0xff || bytes[1] !== 0xd8) return undefined;
  for (let at = 2; at + 10 <= bytes.length && bytes[at] === 0xff; ) {
    const marker = bytes.readUInt8(at + 1);
    if (marker >= 0xc0 && marker <= 0xc2) {
      if (bytes[at + 4] !== 8 || ![1, 3, 4].includes(bytes.readUInt8(at + 9))) return undefined;
      return { width: bytes.readUInt16BE(at + 7), height: bytes.readUInt16BE(at + 5) };
    }
    const isHeader =
      (marker >= 0xe0 && marker <= 0xef) || [0xc4, 0xdb, 0xdd, 0xfe].includes(marker);
    if (!isHeader) return undefined;
    at += 2 + bytes.readUInt16BE(at + 2);
  }
  return undefined;
}

function isInertSvg(bytes: Buffer): boolean {
  // Matplotlib repeats each label, backslashes and all, in a comment.
  const text = bytes.toString().replace(/<!--[^<>"']*-->/g, "");
  return /^\s*(<[?!][^<>]*>\s*)*<svg[\s>]/.test(text) && !ACTIVE_SVG.test(text);
}
