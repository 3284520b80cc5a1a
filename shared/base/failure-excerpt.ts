/** The part of a long output that says what failed. Pure. */
import { keepEnd } from "./text.ts";

/** How test runners and compilers open a report of a failure, most telling first. */
const OPENINGS = [
  /^(=+ (FAILURES|ERRORS) =+|(FAIL|ERROR): \w| *--- FAIL: |panic: |failures:$| *not ok \d| *\d+ failing$|.* Failed (Tests|Suites) \d|✖ failing tests| *● .* › |.*:\d+: Failure$|.*<<< (FAILURE|ERROR)!)/m,
  /^(Traceback \(most|error(\[E\d+\])?: |\S+:\d+(:\d+)?: (fatal )?error|\S+\(\d+,\d+\): error|\[ERROR\]| *FAIL\b|\w*(Assertion|Syntax|Type)Error\b)/m,
];

const BEFORE_CHARS = 200;

/** Runners follow a failure with summaries, warnings and coverage tables, so the end alone can miss it. */
export function failureExcerpt(text: string, chars: number): string {
  if (text.length <= chars) return text;
  const at = OPENINGS.map((opening) => text.search(opening)).find((index) => index >= 0);
  if (at === undefined || at >= text.length - chars) return keepEnd(text, chars);
  const start = text.indexOf("\n", Math.max(0, at - BEFORE_CHARS) - 1) + 1;
  const from = at <= BEFORE_CHARS ? 0 : Math.min(start, at);
  const report = text.slice(from, from + Math.floor(0.75 * chars)).replace(/\n.*$/, "");
  return `${report.toWellFormed()}\n${keepEnd(text.slice(from + report.length), chars - report.length)}`;
}
