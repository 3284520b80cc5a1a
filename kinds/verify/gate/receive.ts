/** A coder's files and form, as a node. All that can be refused with no launch and no review is refused here. */

import type { Files, ReadBlob } from "../../../shared/base/files.ts";
import { comparisonKey, listed } from "../../../shared/base/text.ts";
import { treeHash } from "../../../shared/base/trees.ts";
import type { Iteration } from "../../../shared/events/events.ts";
import { fillIn } from "../../../shared/run/forms.ts";
import type { Received, Refusal, Submission } from "../../../shared/run/moves.ts";
import { strayIn } from "../../../shared/run/received.ts";
import { must } from "../../../shared/run/state.ts";
import { withSubmission } from "../claims/compile.ts";
import { settledBy } from "../schemas/evidence-types.ts";
import { type Filled, type FormName, forms } from "../schemas/forms.ts";
import type { Content } from "../schemas/records.ts";
import { isAway } from "../state/jobs.ts";
import {
  type Entry,
  entriesOf,
  type Job,
  listingOf,
  type Run,
  type Types,
} from "../state/state.ts";
import { stands, surveyClaims } from "../state/survey.ts";
import { MOST_REQUESTS, triageClaim, trialsLeft } from "../state/triage.ts";
import { checkProse } from "../views/prose.ts";
import { receiveList } from "./receive-list.ts";
import { clash, type Made, within } from "./submitted-files.ts";

export const DERIVATION_FILE = "derivation.md";
export const PROSE_FILE = "paper.md";
const PROSE_BYTES = 100_000;

export const formsByJob: Record<Job, FormName[]> = {
  decompose: ["try_claims", "submit_claims"],
  revise: ["try_claims", "submit_claims"],
  correct: ["try_claims", "submit_claims"],
  work: ["submit_evidence", "request_source", "send_back"],
  write: ["submit_paper"],
};

export function receive(
  run: Run,
  { work, files, form }: Submission,
  read: ReadBlob,
): Received<Types> | Refusal {
  const stray = strayIn(files);
  if (stray) return { refused: `${stray} is not a regular file inside your worktree` };
  const allowed = formsByJob[work.strategy as Job];
  const name = allowed.find((each) => each === form?.name);
  if (!name) return { refused: `this job is submitted with ${listed(allowed)}` };
  const given = fillIn<unknown>(name, forms[name], form?.input);
  if ("refused" in given) return given;

  const made =
    name === "submit_claims" || name === "try_claims"
      ? receiveList(run, { work, files, isDraft: name === "try_claims" }, read)
      : name === "submit_paper"
        ? receiveProse(run, files)
        : receiveWork(run, work, given.filled as WorkForm, files);
  if (typeof made === "string") return { refused: made };
  // The very same node again is a repeat, and is answered with the verdict that it has or will have.
  const isRepeat = run.nodes.has(treeHash(made.files));
  const refused = isRepeat ? undefined : whyNotNow(run, work, made.content);
  return refused ? { refused } : made;
}

type WorkForm = Filled<"submit_evidence" | "request_source" | "send_back">;

function receiveWork(run: Run, work: Iteration, form: WorkForm, all: Files): Made | string {
  const { claim } = form;
  if (!work.packet?.includes(claim)) return `your packet holds only ${listed(work.packet ?? [])}`;
  const entry = must(run.kindState.entries, claim);
  const made = (content: Content, files: Files = new Map()): Made => ({
    content,
    files: withSubmission(files, content, {
      revision: entry.revision.id,
      forgiven: entry.forgiven,
    }),
  });
  if ("locator" in form) return made({ kind: "request", ...form });
  if ("why" in form) return made({ kind: "return", ...form });

  const files = within(`evidence/${claim}`, all);
  if (!files.get(DERIVATION_FILE)?.bytes.toString().trim())
    return `evidence/${claim}/${DERIVATION_FILE} is missing or empty`;
  const misnamed = clash(`evidence/${claim}`, files);
  if (misnamed) return misnamed;
  const able = settledBy[entry.claim.evidence];
  // Pawl's own checker needs no derivation of any one type, and a counterexample can refute anything.
  const isProgram = entry.claim.check && "command" in entry.claim.check;
  if (isProgram && form.evidence !== "counterexample" && !able.includes(form.evidence))
    return `${form.evidence} cannot settle ${claim}, which needs ${listed(able)}`;
  const content = { kind: "evidence", ...form, revision: entry.revision.id } as const;
  // Its labels are left out of its hash, or renaming the method would buy another review.
  return {
    content,
    files: made({ ...content, evidence: entry.claim.evidence, method: "" }, files).files,
  };
}

function receiveProse({ kindState }: Run, all: Files): Made | string {
  const file = all.get(PROSE_FILE);
  if (!file || file.bytes.length > PROSE_BYTES)
    return `${PROSE_FILE} must be there, with at most ${PROSE_BYTES} bytes`;
  const labels = new Map([...surveyClaims(kindState).marks].map(([id, { label }]) => [id, label]));
  const checked = checkProse(file.bytes.toString(), labels);
  if ("faults" in checked)
    return `${PROSE_FILE} has faults:\n${checked.faults.slice(0, 20).join("\n")}`;
  const content = { kind: "prose", labels: checked.cited } as const;
  return { content, files: withSubmission(new Map([[PROSE_FILE, file]]), content) };
}

function whyNotNow(run: Run, work: Iteration, content: Content): string | undefined {
  const { kindState, settings } = run;
  if (content.kind === "prose" || content.kind === "draft") return undefined;
  const listing = listingOf(run, work);
  const entry = "claim" in content ? kindState.entries.get(content.claim) : entriesOf(run, work)[0];
  const subject = entry ?? listing;
  if (subject && trialsLeft(subject, settings) <= 0)
    return `this has had its ${settings.policies.maxTrials} trials, and now waits for a person`;
  if (content.kind !== "list") return entry && whyNotWorkable(run, entry, content);
  if (listing ? listing.pending : kindState.amendment) return "another list is at the gate";
  return entry && entry.due?.job !== work.strategy
    ? `${entry.claim.id} needs no more from you`
    : undefined;
}

function whyNotWorkable(run: Run, entry: Entry, content: Content): string | undefined {
  const { id, needs } = entry.claim;
  const { marks } = surveyClaims(run.kindState);
  const { status } = must(marks, id);
  if (status !== "open" || entry.settlement || entry.override) return `${id} is ${status} already`;
  if (entry.pending) return `${id} has a submission at the gate`;
  if (isAway(run, entry)) return `${id} is waiting for its check to be revised`;
  const lacking = needs.find((need) => !stands(must(marks, need)));
  if (lacking) return `${id} needs ${lacking}, which is not solid yet`;
  if (content.kind === "request" && entry.requests.length >= MOST_REQUESTS)
    return `${id} has had its ${MOST_REQUESTS} requests for a source`;
  const triage = content.kind === "evidence" ? triageClaim(entry) : undefined;
  if (!triage || content.kind !== "evidence") return undefined;
  const failed = `${id} has failed ${triage.count} times in a row with ${triage.mode}`;
  if (triage.needsSource)
    return `${failed}. Ask for a new source with request_source, or send it back`;
  return triage.spentMethods.includes(comparisonKey(content.method))
    ? `${failed}. Use another method`
    : undefined;
}
