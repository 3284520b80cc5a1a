/** Names the next file of a design folder, in the manner of those already there. */

const NUMBERED = /^(\D{0,60})(\d{1,6})(?=[-_ .]|$)/;
const DATED = /^\D*\d{4}-\d\d-\d\d/;
const SLUG_CHARS = 40;

/** `stem` has no extension. */
export function nextName(
  names: readonly string[],
  title: string,
): { number: number; stem: string } {
  const numbered = names.flatMap((name) => {
    const [, prefix = "", digits] = NUMBERED.exec(name) ?? [];
    if (!digits || name.startsWith(".") || DATED.test(name)) return [];
    // "ADR-7" and "adr-007" belong to a series, and "notes-on-utf-8" does not.
    const isSeries = !/\p{Ll}/u.test(prefix) || digits.startsWith("0");
    return [{ prefix, digits, isSeries }];
  });
  const byPrefix = Map.groupBy(numbered, ({ prefix }) => prefix);
  const series = [...byPrefix.values()]
    .filter((group) => group.length > 1 || group[0]?.isSeries)
    .flat();
  const prefixes = new Set(series.map(({ prefix }) => prefix));
  const [prefix = ""] = prefixes.size === 1 ? prefixes : [];
  const last = series.toSorted((a, b) => Number(a.digits) - Number(b.digits)).at(-1);
  const number = Number(last?.digits ?? 0) + 1;
  const digits = String(number).padStart(last?.digits.length ?? 3, "0");
  return { number, stem: `${prefix}${digits}-${slugify(title)}` };
}

function slugify(title: string): string {
  const words = title
    .toLowerCase()
    .normalize("NFC")
    .match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu);
  const slug = [...(words ?? ["design"]).join("-")].slice(0, SLUG_CHARS).join("");
  return slug.replace(/-$/, "");
}
