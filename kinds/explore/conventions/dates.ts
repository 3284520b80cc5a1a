/** Writes a date as other dates were written. Times are in UTC. */

const MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*";
const ISO =
  /\d{4}([-/.])\d\d\1\d\d( [A-Z][a-z]{2}\b)?(?:([T ])\d\d:\d\d(:\d\d)?(\.\d+)?(Z| ?[+-]\d\d:?\d\d)?)?/;
const COMPACT = /(?<!\d)(?:19|20)\d\d[01]\d[0-3]\d(?:(T?)(\d{4}|\d{6}))?(?!\d)/;
const DAY_FIRST = new RegExp(String.raw`\d\d?(?:st|nd|rd|th)?([- ])(${MONTH})([-, ]+)\d{4}`, "i");
const MONTH_FIRST = new RegExp(String.raw`(${MONTH}) \d\d?(?:st|nd|rd|th)?(,? )\d{4}`, "i");
const NUMERIC = /(\d\d?)([-/.])(\d\d?)\2\d{4}/;

export function findDate(text: string): string | undefined {
  return [ISO, COMPACT, DAY_FIRST, MONTH_FIRST, NUMERIC]
    .map((form) => form.exec(text)?.[0])
    .find(Boolean);
}

/** In the form of the last sample that holds a date, and otherwise as 2025-01-31. */
export function dateLike(samples: readonly string[], at: Date): string {
  const dates = samples.flatMap((sample) => findDate(sample) ?? []);
  const sample = dates.at(-1) ?? "";
  const [year, month, day, hour, minute, second] = at.toISOString().split(/\D/);
  const named = (options: Intl.DateTimeFormatOptions): string =>
    at.toLocaleString("en-US", { ...options, timeZone: "UTC" });
  const monthLike = (name = ""): string => named({ month: name.length > 3 ? "long" : "short" });

  const iso = ISO.exec(sample);
  if (iso) {
    const [, mark, weekday, gap, seconds, fraction, zone = ""] = iso;
    const time = `${gap}${hour}:${minute}${seconds ? `:${second}` : ""}${fraction ? ".000" : ""}`;
    return [
      [year, month, day].join(mark),
      weekday && ` ${named({ weekday: "short" })}`,
      gap && time + zone.replace(/\d/g, "0").replace("-", "+"),
    ].join("");
  }
  const compact = COMPACT.exec(sample);
  if (compact) {
    const time = `${hour}${minute}${second}`.slice(0, compact[2]?.length ?? 0);
    return `${year}${month}${day}${compact[1] ?? ""}${time}`;
  }
  const [, before, name, after] = DAY_FIRST.exec(sample) ?? [];
  if (name) return `${Number(day)}${before}${monthLike(name)}${after}${year}`;
  const [, first, comma] = MONTH_FIRST.exec(sample) ?? [];
  if (first) return `${monthLike(first)} ${Number(day)}${comma}${year}`;
  // 01/02/2024 could be either way round, so that form is used only if some date shows which.
  const mark = NUMERIC.exec(sample)?.[2];
  const isDayAt = (group: number): boolean =>
    dates.some((date) => Number(NUMERIC.exec(date)?.[group]) > 12);
  if (mark && (isDayAt(1) || mark === ".")) return [day, month, year].join(mark);
  return mark && isDayAt(3) ? [month, day, year].join(mark) : `${year}-${month}-${day}`;
}
