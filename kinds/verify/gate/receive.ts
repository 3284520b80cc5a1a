/** A coder's files and form, as a node. All that can be refused with no launch and no review is refused here. */

import type { Files, ReadBlob } from "../../../shared/base/files.ts";
import { isReserved } from "../../../shared/base/scope.ts";
import { comparisonKey, listed, oneLine, plural } from "../../../shared/base/text.ts";
import { treeHash } from "../../../shared/base/trees.ts";
import { parse } from "../../../shared/config/yaml.ts";
import type { Iteration } from "../../../shared/events/events.ts";
import { fillIn } from "../../../shared/run/forms.ts";
import type { Received, Refusal, Submission } from "../../../shared/run/moves.ts";
import { readAs, strayIn, wordFaults } from "../../../shared/run/received.ts";
import { must } from "../../../shared/run/state.ts";
import { compile, SUBMISSION_FILE, withSubmission } from "../claims/compile.ts";
import { measureCoverage, readTexts } from "../claims/source-text.ts";
import { CLAIMS_FILE, ClaimsFile } from "../schemas/claims-file.ts";
import { settledBy } from "../schemas/evidence-types.ts";
import { type Filled, type FormName, forms } from "../schemas/forms.ts";
import type { Claim, Content, List } from "../schemas/records.ts";
import { isAway } from "../state/jobs.ts";
import { type Entry, isFalseStart, type Job, type Run, type Types } from "../state/state.ts";
import { stands, surveyClaims } from "../state/survey.ts";
import { MOST_REQUESTS, triageClaim, trialsLeft } from "../state/triage.ts";
import { checkProse } from "../views/prose.ts";

export const DERIVATION_FILE = "derivation.md";
export const PROSE_FILE = "paper.md";
const MOST_BYTES = { list: 2 ** 20, prose: 100_000 };

export const formsByJob: Record<Job, FormName[]> = {
  decompose: ["submit_claims"],
  revise: ["submit_claims"],
  correct: ["submit_claims"],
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
    name === "submit_claims"
      ? receiveList(run, work, files, read)
      : name === "submit_paper"
        ? receiveProse(run, files)
        : receiveWork(run, work, given.filled as WorkForm, files);
  if (typeof made === "string") return { refused: made };
  // The very same node again is a repeat, and is answered with the verdict that it has or will have.
  const isRepeat = run.nodes.has(treeHash(made.files));
  const refused = isRepeat ? undefined : whyNotNow(run, work, made.content);
  return refused ? { refused } : made;
}

type Made = { files: Files; content: Content };
type WorkForm = Filled<"submit_evidence" | "request_source" | "send_back">;

function within(folder: string, files: Files): Files {
  const inside = [...files].filter(([path]) => path.startsWith(`${folder}/`));
  return new Map(inside.map(([path, file]) => [path.slice(folder.length + 1), file]));
}

/** Such a file would be hidden from the reviewers, or keep their sandbox or the check's from opening. */
function clash(folder: string, files: Files, taken?: string): string | undefined {
  // A copy of earlier/ has the gate's own submission.json, which is simply written over.
  const isTaken = (path: string): boolean =>
    isReserved(path) || path.startsWith(`${SUBMISSION_FILE}/`) || path.split("/")[0] === taken;
  const path = files.keys().find(isTaken);
  return path && `${folder}/${path} has a name that is the gate's own. Rename or remove it`;
}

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
  if (!able.includes(form.evidence))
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
  if (!file || file.bytes.length > MOST_BYTES.prose)
    return `${PROSE_FILE} must be there, with at most ${MOST_BYTES.prose} bytes`;
  const labels = new Map([...surveyClaims(kindState).marks].map(([id, { label }]) => [id, label]));
  const checked = checkProse(file.bytes.toString(), labels);
  if ("faults" in checked)
    return `${PROSE_FILE} has faults:\n${checked.faults.slice(0, 20).join("\n")}`;
  const content = { kind: "prose", labels: checked.cited } as const;
  return { content, files: withSubmission(new Map([[PROSE_FILE, file]]), content) };
}

function receiveList(run: Run, work: Iteration, all: Files, read: ReadBlob): Made | string {
  const bytes = all.get(CLAIMS_FILE)?.bytes;
  if (!bytes || bytes.length > MOST_BYTES.list)
    return `${CLAIMS_FILE} must be there, with at most ${MOST_BYTES.list} bytes`;
  const options = {
    intAsBigInt: true,
    merge: true,
    reviver: exactly,
    logLevel: "error",
  } as const;
  const given = readAs(CLAIMS_FILE, ClaimsFile, () => parse(bytes.toString(), options));
  if (typeof given === "string") return given;

  const { problem, kindState } = run;
  const texts = readTexts(problem, read);
  const known = new Map([...kindState.entries].map(([id, { claim }]) => [id, claim]));
  const { list, faults } = compile(given, { texts, focus: problem.focus, known });
  if (faults.length > 0) return wordFaults(CLAIMS_FILE, faults);
  const checks = within("checks", all);
  const misnamed = clash("checks", checks, "data.json");
  if (misnamed) return misnamed;
  const subject = kindState.entries.get(work.packet?.[0] ?? "");
  // Going back to an earlier check is a new revision, and no repeat of that one.
  const made = {
    content: list,
    files: withSubmission(checks, list, { replaces: subject?.revision.id }),
  };
  if (run.nodes.has(treeHash(made.files))) return made;
  if (subject) return misfit(list, work.strategy as Job, subject.claim, kindState.entries) ?? made;

  if (known.size > 0) return "the run has its list of claims already";
  if (list.claims.some(({ supersedes }) => supersedes))
    return "state what the source says. Nothing is superseded until it has been refuted";
  if (!list.claims.some(({ kind }) => kind === "claim")) return "the list has no claim to check";
  const { missed } = measureCoverage(texts, problem.focus, list.claims, list.skips);
  const lines = missed
    .slice(0, 40)
    .map(({ file, line, text }) => `${file}:${line}: ${oneLine(text, 120)}`);
  return missed.length === 0
    ? made
    : `these state a relation, and are neither quoted nor under "skip" (${plural(missed.length, "line")}):\n${lines.join("\n")}`;
}

function exactly(_: unknown, value: unknown): unknown {
  return typeof value === "bigint" && Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

/** A later list may add claims and replace one check. It can never change what was claimed. */
function misfit(
  list: List,
  job: Job,
  subject: Claim,
  known: Map<string, Entry>,
): string | undefined {
  const revised = job === "revise" ? list.claims.find(({ id }) => id === subject.id) : undefined;
  const taken = list.claims.find((claim) => claim !== revised && known.has(claim.id));
  if (taken) return `the id ${taken.id} is taken, and what it says cannot be changed`;
  const added = list.claims.filter((claim) => claim !== revised);
  const superseded = added.flatMap(({ supersedes }) => supersedes ?? []).join();
  if (job === "correct") {
    if (superseded !== subject.id) return `exactly one claim must have "supersedes: ${subject.id}"`;
    return added.some(({ supersedes, check, quote }) => supersedes && (!check || quote))
      ? "a correction is not in the source and cannot be assumed, so it has a check and no quote"
      : undefined;
  }
  if (superseded) return "nothing is superseded until it has been refuted";
  if (!revised) return `the list must hold ${subject.id}, with its new check`;
  const essence = ({
    kind,
    statement,
    quote,
    evidence,
    symbols,
    units,
    regime,
    supersedes,
  }: Claim): string =>
    JSON.stringify([
      kind,
      statement,
      quote?.file,
      quote?.from,
      quote?.text,
      evidence,
      symbols.toSorted(),
      units,
      regime,
      supersedes,
    ]);
  if (essence(revised) !== essence(subject))
    return `${subject.id} must keep its kind, statement, quote, evidence, symbols, units and regime as they are`;
  const dropped = subject.needs.find(
    (need) => !revised.needs.includes(need) && !isFalseStart(must(known, need)),
  );
  return dropped && `${subject.id} must still need ${dropped}`;
}

function whyNotNow(run: Run, work: Iteration, content: Content): string | undefined {
  const { kindState, settings } = run;
  if (content.kind === "prose") return undefined;
  const entry = kindState.entries.get(
    "claim" in content ? content.claim : (work.packet?.[0] ?? ""),
  );
  if (trialsLeft(entry ?? kindState, settings) <= 0)
    return `this has had its ${settings.policies.maxTrials} trials, and now waits for a person`;
  if (content.kind !== "list") return entry && whyNotWorkable(run, entry, content);
  if (kindState.list) return "another list is at the gate";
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
