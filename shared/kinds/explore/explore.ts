/** The `explore` kind: branches make rival designs, five reviewers read each, and at most one is promoted. */
import { listed, oneLine, plural } from "../../text.ts";
import type { Kind } from "../kind.ts";
import { assign, promotedOf, reserve } from "./assign.ts";
import { documentsOf, promotionOf } from "./documents.ts";
import { type Brief, briefFor, execute, gate } from "./gate.ts";
import { pack, review } from "./pack.ts";
import { receive } from "./receive.ts";
import { metricsOf } from "./record.ts";
import {
  checkpoint,
  closingMs,
  conclude,
  facts,
  glance,
  halt,
  progress,
  refuseOverride,
  tell,
} from "./result.ts";
import { foldStanding, type Run, startStanding } from "./standing.ts";

/** A branch is started once more after a crash. A review's second try is the gate's to ask for. */
const TRIES: Record<string, number> = { iteration: 2, review: 1 };

export const explore: Kind<Run, Brief> = {
  start: startStanding,
  fold: foldStanding,
  seed: ({ trees }) => [trees.notes],
  assign,
  pack,
  receive,
  gate,
  checkpoint,
  laneOf: () => "cpu",
  brief: briefFor,
  execute,
  review,
  refuseOverride,
  triesFor: ({ kind }) => TRIES[kind],
  reserve,
  promotion: promotionOf,
  recall: ({ problem }) =>
    problem.earlier.map(({ id, title, hypothesis, evidence, why }) => ({
      title: `${id} was turned down: ${why}`,
      text: [
        title,
        hypothesis,
        ...evidence.map(({ claim, source = "", quote = "" }) => `${claim} ${source} ${quote}`),
      ].join("\n"),
    })),
  halt,
  closingMs,
  conclude,
  assess: () => ({ bearing: "none" }),
  programs: () => [],
  tell,
  progress,
  describe: ({ question, notes, method }) =>
    `${oneLine(question, 200)} (${plural(notes.length, "note")}, at most ${plural(method.maxCandidates, "design")})`,
  summary: (run) => ({
    designs: run.standing.designs.size,
    promoted: promotedOf(run)?.id ?? null,
    metrics: metricsOf(run),
  }),
  facts,
  glance,
  appraisal({ problem: { notes, brokenLinks, earlier } }) {
    const decisions = notes.filter(({ isDecision }) => isDecision).map(({ id }) => id);
    return {
      json: {
        notes_in_view: notes.length,
        decisions,
        broken_links: brokenLinks,
        earlier_designs: earlier.length,
      },
      facts: [
        ["notes", `${notes.length} in view, with ${plural(brokenLinks.length, "broken link")}`],
        ["decisions", listed(decisions) || "none in force"],
      ],
    };
  },
  documents: (run) => ({
    subject: `Record ${plural(run.standing.designs.size, "design")}${promotedOf(run) ? ", one promoted" : ""}`,
    files: documentsOf(run),
  }),
};
