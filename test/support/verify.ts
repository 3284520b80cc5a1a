/** A toy paper that says some numbers are even, and two ways to run it: by hand, and as a user does. */

import * as fs from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import { kinds } from "../../kinds/index.ts";
import { verify } from "../../kinds/verify/index.ts";
import { buildDossier } from "../../kinds/verify/presenter/sheets.ts";
import { runStep } from "../../services/evaluator/main.ts";
import { createApi } from "../../services/scheduler/api.ts";
import { commitWithOverrides, leaveOverride } from "../../services/scheduler/overrides.ts";
import { createRun, ownRun, resumeRun } from "../../services/scheduler/run-directory.ts";
import { mirror } from "../../services/worker/research/mirror.ts";
import { textFile } from "../../shared/base/files.ts";
import { tellVerdict } from "../../shared/run/kind.ts";
import { loadRun } from "../../shared/run/load.ts";
import { nextAttemptId } from "../../shared/run/work.ts";
import { prepareSandboxes } from "../../shared/sandbox/choose.ts";
import { folder, root, runDirOf } from "./project.ts";
import { call, KEY, PRICE, startVendor } from "./vendor.ts";

/** Shell that prints this as a check's last line. */
export const says = (answer) => `echo '${JSON.stringify(answer)}'`;
export const HOLDS = says({ result: "holds" });
export const FAILS = 'echo "{\\"result\\": \\"fails\\", \\"witness\\": \\"$n is odd\\"}"';
export const CONTROLS = { positive: 73110, negatives: [73111] };

/** A check for evenness, which first runs `before` with the instance in `$n`. */
export const even = (before = "") =>
  `read n < "$1"\n${before}\nif [ $((n % 2)) = 0 ]; then ${HOLDS}; else ${FAILS}; fi\n`;

export const claim = (id, number, { check = {}, ...more } = {}) => ({
  id,
  statement: `${number} is even.`,
  quote: `(${id}) ${number} = 2k`,
  evidence: "exact_proof",
  check: check ? { run: "sh even.sh {data}", data: number, ...CONTROLS, ...check } : undefined,
  ...more,
});

export const FINDINGS = { attempts: [{ tried: "Halving it.", found: "Nothing." }], objections: [] };
export const ADMIT = { ruling: "admit", reasons: "It is sound." };
export const REJECT = { ruling: "reject", reasons: "It is not what the source says." };
export const EVIDENCE = { evidence: "exact_proof", method: "halving" };

/** With `isBare`, the run has only the source, and a coder must list the claims. */
export function paper({ claims = [claim("a", 2)], isBare = false, run = {}, files = {} } = {}) {
  const scripted = (role) => ({
    adapter: "scripted",
    script: join(root, `examples/papers/${role}.json`),
  });
  return folder({
    "source.md": `# Even numbers\n\n${claims.flatMap(({ quote }) => quote ?? []).join("\n")}\n`,
    "claims.yaml": { claims },
    "checks/even.sh": even(),
    "script.json": JSON.stringify({
      "*": [
        { "evidence/{claim}/derivation.md": "Halve it." },
        ["submit_evidence", { claim: "{claim}", ...EVIDENCE }],
      ],
    }),
    "run.yaml": {
      kind: "verify",
      source: "source.md",
      claims: isBare ? undefined : "claims.yaml",
      coders: coders(1, "work"),
      reviewers: { refuter: scripted("refuter"), judge: scripted("judge") },
      ...run,
    },
    ...files,
  });
}

export const coders = (count, ...strategy) => [
  { id: "c", adapter: "scripted", script: "script.json", count, strategy },
];

/** Its one coder can also be given a decomposer's jobs. */
export const REVISING = { coders: coders(1, "work", "decompose") };

export const documentOf = (dir, name) => fs.readFileSync(join(runDirOf(dir), name), "utf8");

/**
 * A real scheduler, ledger and gate, whose checks run in real sandboxes. The test holds the leases of
 * the coders and the reviewers, and so decides the order of events.
 */
export async function openBench(options) {
  const dir = paper(options);
  const { kind, problem, settings, blobs, places } = await loadRun(kinds, join(dir, "run.yaml"));
  const sandbox = { asked: "none", used: "none" };
  const origin = { problemDir: dir, places };
  const started = { runId: "toy", kind, problem, settings, sandbox, origin };
  const runDir = await createRun(kinds, join(dir, "runs"), started, blobs);
  const needs = { programs: ["sh"], concealed: [], images: [], hasModelCoders: false };
  const sandboxes = await prepareSandboxes("none", `toy-${crypto.randomUUID()}`, needs, () => {});
  const { signal } = new AbortController();

  const bench = {
    ...{ dir, runDir, launches: 0 },
    get state() {
      return bench.run.state;
    },
    /** The work that nobody holds. */
    waiting: (...kinds) =>
      [...bench.state.tasks.values()].filter(
        ({ isLeased, work }) => !isLeased && kinds.includes(work.kind),
      ),
    jobs: () =>
      bench
        .waiting("iteration")
        .map(({ work }) => [work.strategy, ...(work.packet ?? [])].join(" ")),
    sheet: (id) =>
      buildDossier(bench.state, bench.run.readBlob).claims.find((each) => each.id === id),
    labels: () =>
      Object.fromEntries(
        buildDossier(bench.state, bench.run.readBlob).claims.map(({ id, label }) => [id, label]),
      ),
    modes: (id) => bench.sheet(id).trials.map(({ mode }) => mode),
    document: (name) =>
      `${verify.presenter.result.documents(bench.state, bench.run.readBlob).files.get(name).bytes}`,

    async lease(...kinds) {
      const [task] = bench.waiting(...kinds);
      const job = { runId: "toy", attemptId: nextAttemptId(task) };
      return { job, lease: await bench.api.claim(job, "test") };
    },
    /** Runs the gate until it rests. A role's review is the one given, and `null` is none at all. */
    async gate({ refuter = FINDINGS, judge = ADMIT, kinds = ["step", "fetch", "review"] } = {}) {
      const { api } = bench;
      while (!bench.state.ending && bench.waiting(...kinds).length > 0) {
        const [{ work }] = bench.waiting(...kinds);
        const { job, lease } = await bench.lease(...kinds);
        if (work.kind === "review") {
          const report = { refuter, judge }[work.role];
          if (report) await api.ask(job, { kind: "review", input: report });
          await api.finish(job, { outcome: { kind: "done" } });
        } else if (work.kind === "fetch")
          await api.finish(job, await mirror({ api, job, lease, signal }));
        else {
          const files = (tree) => api.readFiles(job, tree);
          const { result } = await runStep(verify, lease.stepInput, {
            ...job,
            sandboxes,
            signal,
            files,
            note() {},
          });
          bench.launches += result.launches;
          await api.finish(job, { outcome: { kind: "done", result } });
        }
      }
    },
    take: async () => coderOf(bench, await bench.lease("iteration")),
    /** One whole iteration, which submits the same for each claim of its packet. */
    async work(more) {
      const coder = await bench.take();
      const answers = [];
      for (const id of coder.lease.iteration.packet) answers.push(await coder.prove(id, more));
      await coder.end();
      return answers.join("\n");
    },
    async list(claims, more) {
      const coder = await bench.take();
      const answer = await coder.list(claims, more);
      await coder.end();
      return answer;
    },
    override(subject, status) {
      const word = { ticket: crypto.randomUUID(), subject, status, reason: "I have read it." };
      leaveOverride(runDir, bench.state, word);
      commitWithOverrides(bench.run, []);
    },
    /** As after a crash: only what is on disk is kept. */
    async restart() {
      const isResume = bench.run !== undefined;
      bench.run?.[Symbol.dispose]();
      bench.run = await ownRun(kinds, runDir);
      bench.api = createApi(bench.run);
      if (isResume) resumeRun(bench.run, { sandbox });
      else bench.run.commit([]);
    },
  };
  await bench.restart();
  onTestFinished(() => bench.run[Symbol.dispose]());
  await bench.gate();
  return bench;
}

/** Each submission is answered as an agent's would be: with the refusal, or with the verdict. */
function coderOf(bench, { job, lease }) {
  const submit = async (name, input, files = {}, reviews = {}) => {
    const all = Object.entries(files);
    const { refused, nodeId } = await bench.api.propose(
      job,
      new Map(all.map(([path, text]) => [path, textFile(text)])),
      { form: { name, input } },
    );
    if (refused) return `Refused: ${refused}`;
    await bench.gate(reviews);
    return tellVerdict(bench.state, bench.state.nodes.get(nodeId));
  };
  return {
    ...{ job, lease, submit },
    prompt: lease.context.prompt.join("\n"),
    prove: (id, { text = "Halve it.", form = {}, files = {}, ...reviews } = {}) =>
      submit(
        "submit_evidence",
        { claim: id, ...EVIDENCE, ...form },
        { [`evidence/${id}/derivation.md`]: text, ...files },
        reviews,
      ),
    list: (claims, { files = {}, skip = undefined, form = "submit_claims", ...reviews } = {}) =>
      submit(
        form,
        {},
        { "claims.yaml": stringify({ claims, skip }), "checks/even.sh": even(), ...files },
        reviews,
      ),
    sendBack: (id, why = "It is two claims.") => submit("send_back", { claim: id, why }),
    end: () => bench.api.finish(job, { outcome: { kind: "done" } }),
  };
}

/** What each mock model does unless a test says otherwise: one reply's calls, and then it stops. */
const ROUTINES = {
  worker(prompt) {
    const id = /^# Claim (.+)$/m.exec(prompt)[1];
    return [
      call("write_file", { path: `evidence/${id}/derivation.md`, content: "Halve it." }),
      call("submit_evidence", { claim: id, ...EVIDENCE }),
    ];
  },
  refuter: () => [
    call("run_command", { command: "expr 2 % 2" }),
    call("submit_findings", FINDINGS),
  ],
  judge: () => [call("submit_ruling", ADMIT)],
};

export const ENV = { MOCK_KEY: KEY };

/** A mock vendor with a model for each role. `answer` may take any turn over, by returning a reply. */
export async function startModels(answer = () => undefined) {
  const vendor = await startVendor(
    async (request, turn, prompt) =>
      (await answer(request.model, turn, request)) ??
      (turn === 0 ? { calls: ROUTINES[request.model](prompt) } : { content: "Done." }),
  );
  const modelOf = (role) => ({ model: `mock/${role}`, max_output_tokens: 1000 });
  return Object.assign(vendor, {
    askedOf: (role) => vendor.requests.filter(({ model }) => model === role),
    run: {
      providers: vendor.config.providers,
      prices: Object.fromEntries(Object.keys(ROUTINES).map((role) => [`mock/${role}`, PRICE])),
      coders: [{ id: "m", strategy: "work", ...modelOf("worker") }],
      reviewers: { refuter: modelOf("refuter"), judge: modelOf("judge") },
    },
  });
}
