/** The marks by which an owner keeps a note private, in either format. */

const TAG = /(^|[\s:,;"'[#@])private($|[\s:,;"'\]/])/i;
const INLINE_TAG =
  /(^|[\s,;*_]|(?<!\])\()#(private(?![\p{L}\p{N}-]|_+[\p{L}\p{N}])|\[\[private\]\])/iu;
/** `#+key: value`, `#+property: key value`, `:key: value` and `key:: value`. */
const FIELD = /^\s*(?:#\+property:\s*(\w+)|(?:#\+|:)(\w+)\+?:|(?:[-*] )?(\w+)::)(.*)$/i;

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
