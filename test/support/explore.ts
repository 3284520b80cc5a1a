/** `explore` runs on a copy of the example's notes: by script through the command line, or step by step. */

import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join, relative } from "node:path";
import { expect, onTestFinished } from "vitest";
import { stringify } from "yaml";
import { renderDocuments } from "../../kinds/explore/presenter/documents.ts";
import { runRecord } from "../../kinds/explore/presenter/record.ts";
import { buildPromotion } from "../../kinds/explore/promotion/change.ts";
import { previewChange } from "../../kinds/explore/promotion/preview.ts";
import { Category, Role } from "../../kinds/explore/schemas/records.ts";
import { kinds } from "../../kinds/index.ts";
import { createApi } from "../../services/scheduler/api.ts";
import { createRun, ownRun, resumeRun } from "../../services/scheduler/run-directory.ts";
import { textFile } from "../../shared/base/files.ts";
import { loadRun } from "../../shared/run/load.ts";
import { nextAttemptId } from "../../shared/run/work.ts";
import { folder, pawl, root } from "./project.ts";

export const ROLES = Role.options;
export const QUESTION = "How should the service compute sums of powers exactly, for n up to 10^18?";

/** Every file under the folder, by its path. */
export function textsIn(dir) {
  const files = fs.readdirSync(dir, { recursive: true, withFileTypes: true });
  const paths = files
    .filter((each) => each.isFile())
    .map((each) => join(each.parentPath, each.name));
  return Object.fromEntries(
    paths.map((path) => [relative(dir, path), fs.readFileSync(path, "utf8")]),
  );
}

export const NOTES = textsIn(join(root, "examples/notes"));

/** The paths that are new or changed since `before`. */
export function changesIn(dir, before = NOTES) {
  const now = textsIn(dir);
  return Object.keys({ ...before, ...now })
    .filter((path) => now[path] !== before[path])
    .sort();
}

export const cite = (source, quote) => ({ claim: "The source says so", source, quote });

/** A valid design.yaml, whose hypothesis is like no other id's. */
export const design = (id, changes = {}) => ({
  title: `Method ${id}`,
  problem: "Sums are slow.",
  hypothesis: `Route ${id} is fast.`,
  prediction: "Time does not grow with n.",
  falsifier: "A wrong sum.",
  evidence_for: [cite("faulhaber-formula", "one table serves every request")],
  evidence_against: [{ claim: "It is more code", inference: true }],
  sketch: "Build a table.",
  acceptance_criteria: [{ criterion: "It agrees", measure: "for n up to 60" }],
  estimated_cost: { hours: 4 },
  ...changes,
});

/** `scores` is one for every category, or all seven in order. */
export const review = (scores = 4, changes = {}) => ({
  summary: "Sound.",
  risks: [],
  vetoes: [],
  scores: Object.fromEntries(Category.options.map((name, at) => [name, scores[at] ?? scores])),
  ...changes,
});

export const veto = (code) =>
  review(5, { vetoes: [{ code, quotation: "Build a table", reason: "It cannot stand." }] });

/** A script's item that writes a design and submits it. */
export const submitting = (file, files = {}) => [
  { "design.yaml": stringify(file), ...files },
  ["submit_design", {}],
];

/** Its scripts submit a valid design for each id, and give it 4 throughout. */
export function exploration({
  run = {},
  files = {},
  notes = NOTES,
  branches = {},
  reviews = {},
} = {}) {
  return folder({
    ...Object.fromEntries(Object.entries(notes).map(([path, text]) => [`notes/${path}`, text])),
    "branches.json": JSON.stringify({ "design:*": submitting(design("{claim}")), ...branches }),
    "reviews.json": JSON.stringify({ "*": [["submit_review", review()]], ...reviews }),
    "run.yaml": {
      kind: "explore",
      run_name: "toy",
      question: QUESTION,
      notes: "notes",
      source_node: "power-sum-latency",
      coders: [{ id: "c", adapter: "scripted", script: "branches.json", count: 3 }],
      reviewers: { all: { adapter: "scripted", script: "reviews.json" } },
      ...run,
      budgets: { wall_seconds: 3_600, max_candidates: 3, ...run.budgets },
    },
    ...files,
  });
}

/** Commits all that is in the folder, and gives the commit. */
export function commit(dir) {
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@localhost", ...args], {
      cwd: dir,
      encoding: "utf8",
    });
  git("init", "--quiet");
  git("add", "--all", "--force");
  git("commit", "--quiet", "--message", "A state");
  return git("rev-parse", "HEAD").trim();
}

export const recordIn = (runDir) => JSON.parse(fs.readFileSync(join(runDir, "run.json"), "utf8"));

export const statesIn = ({ candidates }) =>
  Object.fromEntries(candidates.map(({ id, state }) => [id, state]));

const textOf = ({ system, prompt }) => [system, ...prompt].join("\n\n");

/** What is left of a prompt without its fenced blocks. */
export const unfenced = (text) => text.replace(/^(`{3,})\w*\n[\s\S]*?\n\1$/gm, "");

/** A real scheduler, ledger and gate, with the test in the place of the branches and the reviewers. */
export async function openExploration(count = 1, { run, ...rest } = {}) {
  const budgets = { max_candidates: count, ...run?.budgets };
  const dir = exploration({ ...rest, run: { ...run, budgets } });
  const { kind, problem, settings, blobs, places, problemDir } = await loadRun(
    kinds,
    join(dir, "run.yaml"),
  );
  const sandbox = { asked: "none", used: "none" };
  const started = {
    runId: "toy",
    kind,
    problem,
    settings,
    sandbox,
    origin: { problemDir, places },
  };
  const runDir = await createRun(kinds, join(dir, "runs"), started, blobs);

  async function claim(isWanted) {
    const task = lab.state.tasks.values().find((each) => !each.isLeased && isWanted(each.work));
    expect(task, "an open task").toBeDefined();
    const job = { runId: "toy", attemptId: nextAttemptId(task) };
    const { context } = await lab.api.claim(job, "test");
    const end = (outcome = { kind: "done" }, coderStop = undefined) =>
      lab.api.finish(job, { outcome, coderStop });
    return {
      job,
      context,
      text: textOf(context),
      end,
      crash: () => end({ kind: "fault", error: "lost" }),
    };
  }

  const lab = {
    dir,
    runDir,
    notesDir: join(dir, "notes"),
    /** Added to the scheduler's clock. */
    aheadMs: 0,
    get state() {
      return lab.run.state;
    },
    record: () => runRecord(lab.state),
    states: () => statesIn(lab.record()),
    candidate: (id) => lab.record().candidates.find((each) => each.id === id),
    node: (id) => lab.state.kindState.designs.get(id).nodes.at(-1),
    document: (path) => renderDocuments(lab.state, lab.run.readBlob).get(path).bytes.toString(),
    promotion: (id) => buildPromotion(lab.state, lab.node(id), lab.run.readBlob),
    /** The text of the note that the design would become. */
    note: (id) =>
      `${[...previewChange(lab.state, lab.node(id), lab.run.readBlob).after.values()][0].bytes}`,
    /** The kinds of work that wait for a holder. */
    open: () =>
      [...lab.state.tasks.values()].flatMap(({ isLeased, work }) => (isLeased ? [] : work.kind)),

    async branch(id) {
      const attempt = await claim((work) => work.packet?.[0] === id);
      const send = (name, input, files = {}) => {
        const all = Object.entries(files);
        return lab.api.propose(
          attempt.job,
          new Map(all.map(([path, text]) => [path, textFile(text)])),
          { form: { name, input } },
        );
      };
      const handIn = (name) => (changes, files) =>
        send(name, {}, { "design.yaml": stringify(design(id, changes)), ...files });
      return { ...attempt, send, check: handIn("check_design"), submit: handIn("submit_design") };
    },
    async reviewer(id, role) {
      const attempt = await claim((work) => work.role === role && work.nodeId === lab.node(id).id);
      const give = (given) => lab.api.ask(attempt.job, { kind: "review", input: given });
      return { ...attempt, give };
    },
    async submit(id, changes, files) {
      const branch = await lab.branch(id);
      expect(await branch.submit(changes, files)).toMatchObject({ isRepeat: false });
      await branch.end();
      return branch;
    },
    /** `reviews` is by role, with `all` for the rest. */
    async review(id, reviews = {}, roles = ROLES) {
      for (const role of roles) {
        const reviewer = await lab.reviewer(id, role);
        expect(await reviewer.give(reviews[role] ?? reviews.all ?? review())).toMatch(/^Recorded/);
        await reviewer.end();
      }
    },
    async evaluate(id, reviews, changes) {
      const branch = await lab.submit(id, changes);
      await lab.review(id, reviews);
      return branch;
    },
    override(subject, status) {
      const ticket = crypto.randomUUID();
      lab.run.commit([{ type: "operator.overrode", ticket, subject, status, reason: "So be it." }]);
    },

    /** Takes the run up again, as after a crash or an end, unless it is only to be read. */
    async reopen({ resumes = true } = {}) {
      lab.run?.[Symbol.dispose]();
      lab.run = await ownRun(kinds, runDir, () => Date.now() + lab.aheadMs);
      lab.api = createApi(lab.run);
      if (resumes) resumeRun(lab.run, { sandbox });
    },
    /** Lets the run go for as long as the command takes. */
    async pawl(command, ...args) {
      lab.run[Symbol.dispose]();
      const ended = await pawl(dir, [command, runDir, ...args, "--json"]);
      await lab.reopen({ resumes: false });
      return ended;
    },
  };
  await lab.reopen({ resumes: false });
  lab.run.commit([]);
  onTestFinished(() => lab.run[Symbol.dispose]());
  return lab;
}
