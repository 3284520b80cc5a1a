/** The run as the documents need it. */
import { join } from "shlex";
import { filterFiles, type ReadBlob } from "../../../shared/base/files.ts";
import { fromTree } from "../../../shared/base/trees.ts";
import { must } from "../../../shared/run/state.ts";
import { found } from "../../../shared/run/work.ts";
import { SUBMISSION_FILE } from "../claims/compile.ts";
import { sortClaims } from "../claims/graph.ts";
import { measureCoverage, readTexts } from "../claims/source-text.ts";
import { PROSE_FILE } from "../gate/receive.ts";
import { reportText } from "../gate/review.ts";
import { type Entry, newEntry, nodeContent, type Run, type VerifyState } from "../state/state.ts";
import { type Mark, surveyClaims } from "../state/survey.ts";
import type { Dossier, Sheet } from "../views/dossier.ts";

export function buildDossier(run: Run, read: ReadBlob): Dossier {
  const { runId, problem, ending } = run;
  const kindState = proposed(run) ?? run.kindState;
  const { marks } = surveyClaims(kindState);
  const entries = [...kindState.entries.values()];
  const requests = entries.flatMap((entry) => entry.requests);
  const { prose } = run.kindState;
  return {
    runId,
    name: problem.name,
    status: ending ? `${ending.status}: ${ending.reason}` : "running",
    mirrors: [
      ...problem.mirrors,
      ...requests.flatMap((node) => found(node, "mirrored")?.mirror ?? []),
    ],
    coverage: measureCoverage(
      readTexts(problem, read),
      problem.focus,
      entries.map(({ claim }) => claim),
      kindState.skips,
    ),
    claims: entries.map((entry) => buildSheet(entry, must(marks, entry.claim.id), read)),
    requests: requests.flatMap((node) =>
      node.content?.kind === "request"
        ? { ...node.content, lack: found(node, "unavailable")?.reason }
        : [],
    ),
    prose:
      prose?.content?.kind === "prose"
        ? {
            text: `${fromTree(prose.id, read).get(PROSE_FILE)?.bytes}`,
            labels: new Map(prose.content.labels),
          }
        : undefined,
  };
}

/** A first list is shown while it is at the gate, so that it can be read before it is approved. */
function proposed(run: Run): Pick<VerifyState, "entries" | "skips" | "version"> | undefined {
  const { list: node, entries } = run.kindState;
  const list = node && nodeContent(run, node);
  if (!node || list?.kind !== "list" || entries.size > 0) return undefined;
  const { sorted } = sortClaims(list.claims);
  const own = new Map(sorted.map((claim) => [claim.id, newEntry(claim, node, true)]));
  return { entries: own, skips: list.skips, version: 0 };
}

function buildSheet(entry: Entry, mark: Mark, read: ReadBlob): Sheet {
  const { claim, settlement, override, supersededBy, revisions, trials } = entry;
  const { check, ...rest } = claim;
  const reading = settlement && found(settlement, "tested")?.reading;
  return {
    ...rest,
    ...mark,
    ...{ override, supersededBy, revisions },
    assurance: describeAssurance(entry),
    command: check && join(check.command),
    tolerance: check?.tolerance,
    settlement: reading && {
      node: settlement.id,
      reading,
      files: filterFiles(fromTree(settlement.id, read), (path) => path !== SUBMISSION_FILE),
      reviews: settlement.reviews.map(({ role, reviewer, report }) => ({
        role,
        reviewer,
        text: reportText(report),
      })),
    },
    trials: trials.map(({ node, ...trial }) => ({ ...trial, node: node?.number })),
  };
}

export function describeAssurance({ claim, revision, settlement, override }: Entry): string {
  if (override) return "the operator's word, and not the gate's";
  if (!claim.check) return "assumed, and not checked";
  const check = `${revision.author ? "agent" : "operator"}-written check`;
  if (!settlement) return `${check}, not yet passed`;
  const reviewers = new Set(settlement.reviews.map(({ reviewer }) => reviewer));
  if (reviewers.has("scripted")) return `${check}, scripted review`;
  return `${check}, reviewed by ${[...reviewers].join(" and ")}`;
}
