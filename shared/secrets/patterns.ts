/** What secretlint has no rule for, though a project that calls models is likely to hold it. */

export interface Pattern {
  what: string;
  /** Its group `value`, if it has one, must look like a real credential. */
  shape: RegExp;
  /** Tests and manuals are full of made-up ones. */
  isOftenMadeUp?: boolean;
  /** In source code this is an expression, or an example in a comment. */
  isNotForSource?: boolean;
  /** This is evidence only in a file with a name such as `secrets.py`. */
  needsTellingName?: boolean;
}

const IS = String.raw`["'*]{0,2}[ \t]{0,20}(?::=|=>|::|[:=])\*{0,2}[ \t]{0,20}`;
const KEY = "(?:secret|token|(?:api|access|secret|private|auth)[ _-]?key)";
const PASSWORD = "pass(?:word|wd|phrase)";
/** People choose short passwords. A short "token" is more likely a parser's. */
const NAMED = String.raw`(?:${PASSWORD}${IS}|${KEY}${IS}(?=["'\x60]?[^\s"'\x60]{16}))`;
const VALUE = String.raw`(?<value>[^\s"'\x60]{8,200})`;
/** Nobody chose this value: it has a long run of letters and digits, with digits in two places. */
const RANDOM = String.raw`(?<value>[\w+/-]{0,40}?(?=[a-z\d]{16})(?:[a-z]{0,40}\d{1,20}[a-z]){2}[\w+/=-]{0,200})`;
/** A string's opening quote, with any prefix, as in `b"`. A notebook escapes it. */
const QUOTE = String.raw`[bru]?\\?["'\x60]`;
/** The other ways in which a name is given a value. */
const GIVEN = [
  // `key: str = "`, `key string = "`, `key[] = "`, `env["KEY"] = "` and `key = (`, then a new line.
  String.raw`(?:\\?["']\]|\[\w{0,20}\]|:?[ \t][&\w'\[\] |]{1,30})?[ \t]{0,20}=\s{0,20}(?:\(\s{0,40})?${QUOTE}`,
  // `getenv("KEY", "`, `env.KEY ?? "`, and a notebook's `\"key\": \"`.
  String.raw`(?:\\?["'][,:]|["']?[)\]]? (?:or|\|\||\?\?))\s{0,40}${QUOTE}`,
  // `#define KEY "` and `<password>`.
  String.raw`[ \t]{1,20}"|>`,
].join("|");

export const patterns: Pattern[] = [
  {
    what: "a private key",
    shape: /-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----[\s\S]{0,300}?[A-Za-z\d+/]{40}/g,
  },
  {
    what: "an API key",
    shape:
      /(?<![\w-])(?<value>sk-(?=[\w-]{0,80}[A-Za-z\d]{16})[\w-]{32}|AIza[\w-]{35}|pypi-AgE[\w-]{40}|nvapi-[\w-]{60})/g,
  },
  {
    what: "a token",
    shape: /\b(?:Bearer |(?=eyJ[\w-]{10,2000}\.eyJ))(?<value>[\w.~+/=-]{20,2000})/g,
    isOftenMadeUp: true,
  },
  {
    what: "a password in a URL",
    shape: /:\/\/[^\s:/@]{0,100}:(?<value>[^\s/@]{8,200})@[\w-]{1,63}\./g,
    isOftenMadeUp: true,
  },
  {
    what: "a password in a URL",
    shape: /:\/\/[^\s:/@]{0,100}:(?<value>[^\s/@]{8,200})@/g,
    isOftenMadeUp: true,
    isNotForSource: true,
  },
  {
    what: "a password or key",
    shape: new RegExp(String.raw`${NAMED}["'\x60]${VALUE}`, "gi"),
    isOftenMadeUp: true,
  },
  {
    what: "a password or key",
    shape: new RegExp(String.raw`${NAMED}(?![\w.]{1,200}[([])${VALUE}`, "gi"),
    isOftenMadeUp: true,
    isNotForSource: true,
  },
  {
    what: "a password or key",
    shape: new RegExp(`(?:${PASSWORD}|${KEY})(?:${GIVEN})${RANDOM}`, "gi"),
    isOftenMadeUp: true,
  },
  {
    what: "a password or key",
    shape: new RegExp(
      String.raw`(?:${PASSWORD}|${KEY})[ \t]{0,20}[?:]?[= ][ \t]{0,20}${RANDOM}`,
      "gi",
    ),
    isOftenMadeUp: true,
    isNotForSource: true,
  },
  {
    what: "a password or key",
    shape: new RegExp(
      String.raw`(?:(?:=|["']:)[ \t]{0,20}${QUOTE}|^(?:export )?\w{1,100}=)${RANDOM}`,
      "gim",
    ),
    isOftenMadeUp: true,
    needsTellingName: true,
  },
];

const PLACEHOLDER =
  /example|sample|dummy|fake|test|change.?me|placeholder|redacted|your|passw|secret|token|x{4}|\*{3}|\.{3}|(.)\1{7}|^[$%<{/~]|\$\{|:\/\//i;

/** secretlint reports the likes of `user:pass@localhost` too, which fill many projects' tests and comments. */
export function isMadeUpUrl(found: string, isSample: boolean): boolean {
  const [, password, host] = /^[\w+:]+:\/\/[^\s:/@]*:([^\s/@]+)@([^\s/:?]+)/.exec(found) ?? [];
  if (!password || !host) return false;
  if (!host.includes(".") || /^127\.|(^|\.)example(\.|$)/.test(host)) return true;
  return isSample ? !looksReal(password) : /^(pass|password|<.*>)$/i.test(password);
}

/** Printable ASCII that mixes letters with digits, and is no placeholder or constant's name. */
export function looksReal(value: string): boolean {
  const isMixed = /^[!-~]+$/.test(value) && /[a-z]/i.test(value) && /\d/.test(value);
  return isMixed && !PLACEHOLDER.test(value) && !/^[A-Z\d]+(_[A-Z\d]+)+$/.test(value);
}
