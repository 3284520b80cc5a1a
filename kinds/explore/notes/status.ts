/** A decision's status: where a note states it, and what the words mean. */

const anyOf = (words: string): string => `(?:${words})(?![a-z])`;
const APPROVED = anyOf(
  "approved|accepted|active|akzeptiert|angenommen|accept[ée]e?|acept?ad[oa]|aceit[oa]|aprob?v?ad[oa]|принято?|承認|採用|已接受|已采纳",
);
/** A book or a task may be "done" too, so these count only in a decision record. */
const SETTLED = anyOf(
  "adopted|decided|agreed|ratified|implemented|final|done|current|amended|in (force|effect|use)|part(ial)?ly super[sc]eded",
);
const UNDECIDED = anyOf(
  "drafts?|propos[a-z]*|pending|not|inactive|(in|under).review|on.hold|open|wip|tbd|deferred|postponed",
);
const ENDED = anyOf(
  String.raw`(?<!part(ial)?ly )\bsuper[sc]eded|\breplaced by|\b(rejected|declined|deprecated|withdrawn|obsolete|retired|abandoned|archived?|revoked|reverted)`,
);
const IS = {
  approved: new RegExp(String.raw`^\P{L}*${APPROVED}`, "iu"),
  settled: new RegExp(String.raw`^\P{L}*${SETTLED}`, "iu"),
  out: new RegExp(String.raw`^\P{L}*${UNDECIDED}|${ENDED}`, "iu"),
};
const NAME = "(?:(?:adr|decision|current)[ _-])?(?:status|statut|estado|статус|状态|ステータス)";
export const STATUS_NAME = new RegExp(`^(?:${NAME}|state)$`, "iu");
const STATED = new RegExp(String.raw`^\P{L}*${NAME}[\s*_]*[:：|=]+[\s*_]*(\S.*)`, "iu");
const SECTION = new RegExp(String.raw`^\P{L}*${NAME}\P{L}*$`, "iu");
const BADGE = /shields\.io\/badge\/status-([a-z]+)/i;
const SUCCESSOR = /^\P{L}*(?:super[sc]eded|replaced)[ _-]by\P{L}*?(?:\d|\[\[?\w|adr)/iu;

/** `settled` is in force only in a decision record. Undefined where the words are no known status. */
export function readStatus(words = ""): "approved" | "settled" | "out" | undefined {
  // Only the last of "Proposed -> Accepted" holds, and a link's words are about another note.
  const said = words
    .replace(/<!--.*|~~.*?~~/g, "")
    .replace(/^.*(->|→)|\b(super[sc]edes|replaces|amends)\b.*/gi, "");
  return (["out", "approved", "settled"] as const).find((key) => IS[key].test(said));
}

/** From a "Status: ..." line, a table or a badge before the third heading, or a section of that name. */
export function statusIn(lines: readonly string[], heading: RegExp): string | undefined {
  let headingCount = 0;
  for (const [index, line] of lines.entries()) {
    const isHeading = heading.test(line);
    if (isHeading) headingCount += 1;
    const stated = inColumn(lines, index) ?? STATED.exec(line)?.[1] ?? BADGE.exec(line)?.[1];
    if (stated && (headingCount < 3 || isHeading)) return stated;
    if (SECTION.test(line)) return inSection(lines.slice(index + 1), heading);
  }
  return undefined;
}

/** Whether a line such as "Superseded by: 0007" names what has replaced the note. */
export function namesSuccessor(line: string): boolean {
  return SUCCESSOR.test(line);
}

/** The cell under a table's heading "Status", unless the table is one of names and values. */
function inColumn(lines: readonly string[], index: number): string | undefined {
  if (!/^\s*\|?\s*:?-+:?\s*[|+]/.test(lines[index + 1] ?? "")) return undefined;
  const cells = (at: number): string[] => lines[at]?.split("|") ?? [];
  const column = cells(index).findIndex((cell) => SECTION.test(cell));
  return readStatus(cells(index)[column + 1]) ? undefined : cells(index + 2)[column]?.trim();
}

/** A section may give a history, in either order, or a list of boxes of which one is ticked. */
function inSection(rest: readonly string[], heading: RegExp): string | undefined {
  const end = rest.findIndex(
    (line, at) => heading.test(line) || /^[=-]{3,}$/.test(rest[at + 1] ?? ""),
  );
  const said = rest
    .slice(0, end < 0 ? undefined : end)
    .filter((line) => /\p{L}/u.test(line) && !/^\s*(<!--|[-*+] \[ \])/.test(line))
    .map((line) => line.replace(/\[x\]/i, ""));
  const opening = (line: string): string => /^\P{L}*\p{L}+/u.exec(line)?.[0] ?? "";
  return (
    said.find((line) => new RegExp(ENDED, "iu").test(opening(line))) ??
    said.find((line) => readStatus(line) === "approved") ??
    said[0]
  );
}
