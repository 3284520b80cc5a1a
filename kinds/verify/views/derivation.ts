import { keepStart } from "../../../shared/base/text.ts";
import type { Sheet } from "./dossier.ts";

const MOST_CHARS = 50_000;

/** The Markdown that a worker submitted with the evidence that settled the claim, or "". */
export function renderDerivation({ settlement }: Sheet): string {
  const text = settlement?.files.get("derivation.md")?.bytes.toString() ?? "";
  return keepStart(text, MOST_CHARS).trim();
}
