/** Verdicts and designs in words. */

import { fenced, keepStart, listed, oneLine, plural } from "../../../shared/base/text.ts";
import type { Event } from "../../../shared/events/events.ts";
import type { Fact, Headline } from "../../../shared/run/kind.ts";
import { must } from "../../../shared/run/state.ts";
import { feedback } from "../gate/gate.ts";
import { findPromoted } from "../planner/assign.ts";
import { notePath } from "../promotion/change.ts";
import { DIFF_FILE } from "../promotion/preview.ts";
import type { Feedback } from "../schemas/records.ts";
import {
  designState,
  findDesign,
  findSnapshot,
  isDisputed,
  lacksReview,
  type Node,
  type Run,
} from "../state/state.ts";

/** It holds no word of an agent's. */
export function progress(run: Run, node: Node): string {
  const { verdict } = node;
  const isReady = verdict?.kind === "evaluated" && verdict.recommendation === "promote";
  return `${isReady ? "★" : " "} ${describeVerdict(feedback(run, node))}`;
}

function describeVerdict({ number, subject, verdict }: Feedback): string {
  if (typeof subject !== "string") return `read ${plural(subject.noteCount, "note")}`;
  const isRevised = verdict?.kind === "evaluated" && verdict.recommendation === "revise";
  const reason =
    verdict && "reason" in verdict ? verdict.reason : verdict ? "blocked" : "at the gate";
  return `#${number} ${subject}  ${reason}${isRevised ? "; it gets one revision" : ""}`;
}

export function tell(given: Feedback): string {
  const { verdict, claim, findings, output } = given;
  const details = [
    claim,
    ...findings.map(({ fault }) => fault),
    ...(verdict && "vetoes" in verdict ? verdict.vetoes.map(({ reason }) => reason) : []),
    output,
  ].filter(Boolean);
  const more =
    details.length > 0 ? `\n${fenced(keepStart([...new Set(details)].join("\n"), 4_000))}` : "";
  return describeVerdict(given) + more;
}

export function news({ nodes }: Run, event: Event): string | undefined {
  if (event.type !== "approval.closed") return undefined;
  return `  the promotion of #${must(nodes, event.nodeId).number} was ${event.decision ?? "withdrawn"}`;
}

export function facts(run: Run): Fact[] {
  const { question, brokenLinks } = run.problem;
  const lines = [...run.kindState.designs.values()].map((design) => {
    const title = oneLine(findSnapshot(design.nodes.at(-1))?.proposal.title ?? "", 60);
    return `${design.id} ${[designState(run, design), title, design.reason].filter(Boolean).join(": ")}`;
  });
  const advise = (isStuck: typeof isDisputed, advice: string): string => {
    const stuck = [...run.kindState.designs.values()].filter((design) => isStuck(run, design));
    return stuck.length > 0 && !findPromoted(run)
      ? `${listed(stuck.map(({ id }) => id))}. ${advice}`
      : "";
  };
  const offered = findDesign(run, run.approvals.awaiting?.node);
  const all: Fact[] = [
    ["question", oneLine(question, 200)],
    ["promoted", findPromoted(run)?.id ?? "none"],
    ["designs", lines.join("\n")],
    [
      "would write",
      offered
        ? `${notePath(run, offered)}. ${DIFF_FILE} has the whole change, as does "approve --dry-run"`
        : "",
    ],
    [
      "disputed",
      advise(isDisputed, 'Read the reviews, and "override" one as resolved to put it forward'),
    ],
    [
      "unreviewed",
      advise(lacksReview, 'To ask for the missing reviews, "override" one as reopened, and resume'),
    ],
    [
      "broken links",
      listed(
        brokenLinks.map(({ path, line }) => `${path}:${line}`),
        5,
      ),
    ],
  ];
  return all.filter(([, value]) => value);
}

export function headline(run: Run): Headline {
  const promoted = findPromoted(run);
  const designs = plural(run.kindState.designs.size, "design");
  return { headline: promoted ? `${designs}, ${promoted.id} promoted` : designs };
}
