/** Verdicts and totals in words. Claim ids aside, an agent's words come only fenced, after the first line. */
import { limits } from "../../../shared/base/limits.ts";
import { fenced, keepStart, listed, plural } from "../../../shared/base/text.ts";
import { found } from "../../../shared/events/steps.ts";
import type { Node } from "../../../shared/run/state.ts";
import type { Mode } from "../schemas/records.ts";
import { nodeContent, type Run } from "../state/state.ts";
import { surveyClaims } from "../state/survey.ts";

const modes: Record<Mode, string> = {
  control_failed: "a check did not pass its controls",
  check_error: "the check ended in an error",
  no_convergence: "the check did not show convergence",
  judge_rejected: "the judge rejected it",
  no_review: "a reviewer gave no usable review",
  no_source: "the source could not be had",
  no_submission: "nothing was submitted",
  sent_back: "it goes back to be split or revised",
  operator_rejected: "the operator rejected it",
};

export function tally({ kindState }: Run): string {
  const { solid, refuted, unsupported, open, assumed } = surveyClaims(kindState).counts;
  const apart = assumed > 0 ? `, ${assumed} assumed` : "";
  return `${solid} solid, ${refuted} refuted, ${unsupported} unsupported, ${open} open${apart}`;
}

export function verdictLine(run: Run, node: Node): string {
  const { verdict } = node;
  const content = nodeContent(run, node);
  if (!content) return `mirrored ${listed(run.problem.texts, 3)}`;
  if (content.kind === "prose") return "the paper's prose is accepted";
  const subject =
    content.kind === "list"
      ? `a list of ${plural(content.claims.length, "claim")} (${listed(
          content.claims.map(({ id }) => id),
          3,
        )})`
      : content.claim;
  switch (verdict?.kind) {
    case "rejected":
      return `${subject}: ${modes[verdict.mode]}`;
    case "adopted":
      return `${subject} is adopted`;
    case "mirrored":
      return `${subject}: the source is mirrored, for its next iteration`;
    case "holds":
      return `${subject} holds`;
    case "fails":
      return `${subject} is refuted`;
    default:
      return `${subject} ${run.held.has(node) ? "awaits approval" : "is at the gate"}`;
  }
}

export function progress(run: Run, node: Node): string {
  const marks: Record<string, string> = { holds: "✓", fails: "✗" };
  const author = node.author ? `#${node.number} ${node.author.coderId}  ` : "";
  return `${marks[node.verdict?.kind ?? ""] ?? " "} ${author}${verdictLine(run, node)}`;
}

/** Any worker can search this, so it says that a control went wrong, and not what the check printed on it. */
export function tell(run: Run, node: Node): string {
  const { verdict } = node;
  const tested = found(node, "tested");
  const details = [
    verdict?.kind === "rejected" && verdict.reason,
    tested?.reading.witness && `Witness: ${tested.reading.witness}`,
    tested?.reading.result === "error" && tested.reading.output,
  ].filter(Boolean);
  const more =
    details.length > 0
      ? `\n${fenced(keepStart(details.join("\n"), 3 * limits.feedbackChars))}`
      : "";
  return `#${node.number}: ${verdictLine(run, node)}.${more}`;
}
