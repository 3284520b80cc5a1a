/** Any text as ASCII that LaTeX sets, and never runs, with the fonts that every TeX has. */
import { commandFor } from "../../../shared/document/symbols.ts";

/** The roman font lacks these or has something else in their place. */
const TYPED = [...'\\{}^~_$"`<>|'];
const SETTINGS = new Map<string, string>([
  ...TYPED.map((typed): [string, string] => [typed, `\\ascii{${typed.charCodeAt(0)}}`]),
  ...[...commandFor].map(([symbol, name]): [string, string] => [symbol, `\\ensuremath{${name}}`]),
  ...Object.entries({ "%": "\\%", "&": "\\&", "#": "\\#", "-": "-{}", "−": "\\ensuremath{-}" }),
  // After `\item` or the end of a row, these would be read as options.
  ...Object.entries({ "[": "{[}", "]": "{]}", "*": "{*}" }),
  ...Object.entries({ "–": "--{}", "—": "---{}", "‘": "{`}", "’": "'", "“": "{``}", "”": "''" }),
  ...Object.entries({ ß: "\\ss{}", æ: "\\ae{}", œ: "\\oe{}", ø: "\\o{}", Ø: "\\O{}" }),
  ...Object.entries({ "°": "\\ensuremath{^\\circ}", "′": "\\ensuremath{'}" }),
  ...[..."ℕℤℚℝℂ"].map((set) => inMaths(set, "\\mathbb")),
  ...[..."⁰¹²³⁴⁵⁶⁷⁸⁹⁺ⁿ"].map((raised) => inMaths(raised, "^")),
  ...[..."₀₁₂₃₄₅₆₇₈₉ₙ"].map((lowered) => inMaths(lowered, "_")),
  ["⁻", "\\ensuremath{^-}"],
]);
const ACCENTS = new Map(
  Object.entries({ 768: "`", 769: "'", 770: "^", 771: "~", 776: '"', 780: "v", 807: "c" }),
);
const SPECIAL = /[^a-zA-Z0-9 .,:;!?()'/+=@-]|-(?=-)/gu;
const LONG_WORD = /(?<![^ ])[^ ]{24,}/g;

function inMaths(character: string, command: string): [string, string] {
  return [character, `\\ensuremath{${command}{${character.normalize("NFKC")}}}`];
}

/** `line` has no line break. A long word, such as a hash, is given places to break. */
export function latexText(line: string): string {
  const pieces =
    line.length < 24
      ? line
      : line.replace(LONG_WORD, (word) => word.replace(/.{8}(?=.)/gu, "$&\n"));
  return pieces.replace(SPECIAL, typesetCharacter);
}

function typesetCharacter(character: string): string {
  if (character === "\n") return "\\allowbreak%\n{}";
  const setting = SETTINGS.get(character);
  if (setting) return setting;
  const [, letter, mark] = /^([a-zA-Z])(.)$/.exec(character.normalize("NFD")) ?? [];
  const accent = ACCENTS.get(String(mark?.charCodeAt(0)));
  if (accent) return `\\${accent}{${letter === "i" ? "\\i" : letter}}`;
  const point = (character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0");
  return `{[}U+${point}{]}`;
}
