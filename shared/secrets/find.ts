/** Tells whether a file holds a credential. It goes by name and shape, so it cannot find every one. */

import { isSource } from "../base/source-files.ts";
import { hasSecretName, hintsAtSecret } from "./names.ts";
import { isMadeUpUrl, looksReal, patterns } from "./patterns.ts";
import { lint, type Match } from "./secretlint.ts";

/** secretlint's own comment for a line that is known to be harmless. */
const HARMLESS = "secretlint-disable-line";

/** Larger binary files are images, weights and archives, in which no pattern can be trusted. */
const BINARY_BYTES = 64 * 1024;

const SAMPLES =
  /(^|\/)(tests?|testing|spec|__tests__|testdata|fixtures?|examples?|docs?)\/|(^|\/)(test_|readme|conftest\.)[^/]*$|[._](test|spec)\.[^/]+$/i;

/** Source in which a string needs no quotes. */
const BARE_VALUES = /\.((ba|z)?sh|mk)$|(^|\/)((GNUm|[Mm])akefile|Dockerfile|justfile)$/;

export interface Secret {
  /** Never the secret itself. */
  what: string;
  line: number;
}

export interface Options {
  /** Whether a bare password in it is taken to be made up. A vendor's token never is. */
  isSample?: boolean;
}

/** Tests, examples and manuals. */
export function isSample(path: string): boolean {
  return SAMPLES.test(path);
}

export function holdsSecret(path: string, bytes: Buffer, options?: Options): boolean {
  return hasSecretName(path) || secretIn(path, bytes, options) !== undefined;
}

/** By content alone. */
export function secretIn(path: string, bytes: Buffer, options: Options = {}): Secret | undefined {
  const isUtf16 = ["fffe", "feff"].includes(bytes.toString("hex", 0, 2));
  if (bytes.length > BINARY_BYTES && bytes.includes(0) && !isUtf16) return undefined;
  // Credentials are ASCII, which every encoding spells alike but for UTF-16's zeros.
  const text = bytes.toString("latin1").replaceAll("\0", "");
  for (const { what, offset } of matchesIn(path, text, options)) {
    const end = text.indexOf("\n", offset);
    const line = text.slice(text.lastIndexOf("\n", offset) + 1, end < 0 ? undefined : end);
    if (!line.includes(HARMLESS)) return { what, line: text.slice(0, offset).split("\n").length };
  }
  return undefined;
}

function* matchesIn(path: string, text: string, options: Options): Generator<Omit<Match, "end">> {
  yield* lint(path, text).filter(
    ({ offset, end }) => !isMadeUpUrl(text.slice(offset, end), options.isSample ?? false),
  );
  for (const { what, shape, isOftenMadeUp, isNotForSource, needsTellingName } of patterns) {
    if (isOftenMadeUp && options.isSample) continue;
    if (isNotForSource && isSource(path) && !BARE_VALUES.test(path)) continue;
    if (needsTellingName && !hintsAtSecret(path)) continue;
    for (const { index, groups } of text.matchAll(shape))
      if (!groups?.value || looksReal(groups.value)) yield { what, offset: index };
  }
}

/** For a refusal. `name` is the file as the user would write it. */
export function describeSecret(name: string, { what, line }: Secret): string {
  return `line ${line} of ${name} looks like ${what}. Move it out of the file or, if it is harmless, add the comment "${HARMLESS}" to that line`;
}
