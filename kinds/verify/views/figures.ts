/** The plots among a claim's evidence. */

import { oneLine } from "../../../shared/base/text.ts";
import { type Block, emphasis, paragraph } from "../../../shared/document/blocks.ts";
import type { Sheet } from "./dossier.ts";
import { readPicture } from "./pictures.ts";

/** A figure for each plot, or a remark if it is not the picture that its name says. */
export function plotBlocks({ id, settlement }: Sheet): Block[] {
  const plots = [...(settlement?.files ?? [])]
    .filter(([path, { mode }]) => /\.(png|jpe?g|svg)$/i.test(path) && mode !== "folder")
    .toSorted(([a], [b]) => (a < b ? -1 : 1));
  return plots.map(([name, { bytes }], index) => {
    const caption = oneLine(name, 120);
    const picture = readPicture(bytes);
    if (!picture) {
      return paragraph(
        emphasis(`${caption} is left out: it is not a plain, whole PNG, JPEG or SVG.`),
      );
    }
    const { extension, ...shape } = picture;
    const path = `figures/${id.slice(0, 64).replace(/[^a-z0-9_-]/g, "-")}-${index + 1}.${extension}`;
    return { kind: "figure", figure: { path, caption, bytes, ...shape } };
  });
}
