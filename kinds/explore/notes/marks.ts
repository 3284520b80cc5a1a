/** The marks that an owner puts on a note, in either format: private, and a decision's status. */

const TAG = /(^|[\s:,;"'[#@])private($|[\s:,;"'\]/])/i;
const INLINE_TAG =
  /(^|[\s,;*_]|(?<!\])\()#(private(?![\p{L}\p{N}-]|_+[\p{L}\p{N}])|\[\[private\]\])/iu;
/** `#+key: value`, `#+property: key value`, `:key: value` and `key:: value`. */
const FIELD = /^\s*(?:#\+property:\s*(\w+)|(?:#\+|:)(\w+)\+?:|(?:[-*] )?(\w+)::)(.*)$/i;
const IN_FORCE = /^\P{L}*(approved|accepted|active)\b/iu;
const NOT_IN_FORCE =
  /^\P{L}*(draft|propos|pending|not\b|inactive|(in|under).review)|\b(super[sc]eded|rejected|deprecated|withdrawn|obsolete)\b/iu;

export function hasPrivateTag(tags: string): boolean {
  return TAG.test(tags);
}

/** `private` counts with any value but a plain no, since a wrong guess the other way leaks. */
export function isPrivateField(key: string, value: string): boolean {
  if (/^private$/i.test(key)) return !/^(false|nil|no|off|0)$/i.test(value.trim());
  return /^(visibility|(file|roam_)?tags?|keywords)$/i.test(key) && hasPrivateTag(value);
}

export function isPrivateLine(line: string): boolean {
  const [, property, keyword, inline, value = ""] = FIELD.exec(line) ?? [];
  return INLINE_TAG.test(line) || isPrivateField(property ?? keyword ?? inline ?? "", value);
}

/** Undefined where the status says neither. */
export function isInForce(status = ""): boolean | undefined {
  if (NOT_IN_FORCE.test(status)) return false;
  return IN_FORCE.test(status) ? true : undefined;
}

/** An ADR's status: a "Status: ..." line before its third heading, or a section of that name. */
export function statusIn(lines: readonly string[], heading: RegExp): string | undefined {
  let headingCount = 0;
  for (const [index, line] of lines.entries()) {
    if (heading.test(line)) headingCount += 1;
    const [, stated] = /^[\s#*_|>+-]*status[\s*_]*[:|]+[\s*_]*(\S.*)/i.exec(line) ?? [];
    if (stated && headingCount < 3) return stated;
    if (!/^[#*_\s]*status[:*_\s]*$/i.test(line)) continue;
    const rest = lines.slice(index + 1);
    const end = rest.findIndex((next) => heading.test(next));
    // A superseded ADR often keeps "Accepted", and says so on a later line.
    const said = rest.slice(0, end < 0 ? undefined : end).filter((next) => /\p{L}/u.test(next));
    return said.find((next) => /^\P{L}*super[sc]eded/iu.test(next)) ?? said[0];
  }
  return undefined;
}
