/** Whether money buys work: how much of a cap can be used, and what an outage or a Ctrl-C takes of it. */
import type { ChildProcess } from "node:child_process";
import { mkdtempDisposableSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Summary } from "../shared/run/summary.ts";
import { percent, startPawl } from "./vendor/run.ts";
import { type Answer, serveVendor, type Vendor } from "./vendor/vendor.ts";

type Row = Record<string, string | number | undefined>;

const APIS = ["chat", "messages", "responses"];
const DEAR = { input: 15, cached_input: 1.5, output: 75 };
/** 59.5 kB. A file of over 60 kB is left out of the prompt, and would cost nothing. */
const SOURCE_LINES = 1_190;
const OUTAGE_MS = 600_000;
const LISTING: Answer = { calls: [{ name: "list_files", input: {} }], outputTokens: 600 };

const OUTAGES: Record<string, Answer> = {
  "502": { status: 502 },
  "429": { status: 429 },
  "overload inside a 200": { streamError: "Overloaded", isEarly: true },
  "connection closed": { isHungUp: true },
  "504": { status: 504 },
  "stream cut": { cut: true, outputTokens: 16 },
  silence: { isStalled: true, isEarly: true },
};

interface Trial {
  api?: string;
  capUsd: number;
  coders?: number;
  iterations: number;
  sourceLines?: number;
  onStart?: (child: ChildProcess) => void;
}

/** The model has a reasoning model's name, so that its output limit is the one that users get. */
async function run(vendor: Vendor, trial: Trial): Promise<Summary | undefined> {
  const { api = "messages", capUsd, coders = 1, iterations, sourceLines = 0 } = trial;
  using scratch = mkdtempDisposableSync(join(tmpdir(), "pawl-bench-"));
  const model = api === "messages" ? "mock/claude-sonnet-5-5" : "mock/gpt-6.1-sol";
  const line = (_: unknown, n: number): string =>
    `step_${1_000 + n}() { echo $(($1 * ${1_000 + n} + 1)); } # a step\n`;
  const files = {
    "candidate.sh": `score=1000\n${Array.from({ length: sourceLines }, line).join("")}`,
    "bench.sh": '. "./$1"\necho "{\\"score\\": $score}"\n',
    "problem.yaml": JSON.stringify({
      candidate: "candidate.sh",
      entrypoints: { correctness: "true", benchmark: "sh bench.sh {candidate}" },
      correctness: { seeds: [] },
      score: { metric: "cost", direction: "minimize" },
    }),
    "run.yaml": JSON.stringify({
      problem: ".",
      providers: { mock: { api, base_url: vendor.url, api_key_env: "MOCK_KEY" } },
      prices: { [model]: vendor.price },
      budgets: { total_usd: capUsd },
      coders: [{ model, count: coders }],
      policies: { max_iterations: iterations },
    }),
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(scratch.path, name), text);
  const { child, summary } = startPawl(scratch.path, ["run", "run.yaml"]);
  trial.onStart?.(child);
  return await summary;
}

async function use(api: string, editsEach: number, cachedShare: number): Promise<Row> {
  let score = 1_000;
  using vendor = await serveVendor((request, turn) => {
    const isFirst = vendor.requests.length === 1;
    const cachedTokens = isFirst
      ? 0
      : Math.floor((cachedShare * JSON.stringify(request).length) / 4);
    if (turn === editsEach) return { outputTokens: 600, cachedTokens };
    const edits = [{ search: `score=${score}\n`, replace: `score=${--score}\n` }];
    const calls = [
      { name: "edit_file", input: { path: "candidate.sh", edits } },
      { name: "run_eval", input: {} },
    ];
    return { outputTokens: 600, cachedTokens, calls };
  });
  vendor.price = DEAR;
  const summary = await run(vendor, { api, capUsd: 2, iterations: 100, sourceLines: SOURCE_LINES });
  if (!JSON.stringify(vendor.requests[0]).includes(`step_${999 + SOURCE_LINES}()`))
    throw new Error("the source was not in the prompt");
  return {
    ...{ api, "edits in an iteration": editsEach, cached: percent(cachedShare, 1) },
    ...{
      status: summary?.status,
      calls: vendor.requests.length,
      billed: percent(vendor.billedUsd, 2),
    },
  };
}

export async function usable(): Promise<void> {
  const rows = [];
  for (const api of APIS)
    rows.push(await use(api, 1, 0), await use(api, 10, 0), await use(api, 10, 0.9));
  console.table(rows);
}

/** The outage begins once each coder has had a reply, with every coder's next call on its way. */
async function sitOut(kind: string, coders: number, capUsd: number): Promise<Row> {
  let untilMs: number | undefined;
  using vendor = await serveVendor(async (_, turn) => {
    await sleep(2_000);
    if (turn > 0) untilMs ??= performance.now() + OUTAGE_MS;
    if (performance.now() < (untilMs ?? 0)) return OUTAGES[kind] ?? {};
    return turn === 0 ? LISTING : {};
  });
  const summary = await run(vendor, { capUsd, coders, iterations: 1 });
  return {
    ...{ outage: kind, coders, cap: `$${capUsd}`, status: summary?.status },
    lost: percent(summary?.doubtful_cost_usd ?? capUsd, capUsd),
    charged: percent(summary?.total_cost_usd ?? capUsd, capUsd),
  };
}

/** Each trial waits through a real ten minutes, so they all run at once. */
export async function outages(): Promise<void> {
  const trials = Object.keys(OUTAGES).flatMap((kind) => [sitOut(kind, 1, 5), sitOut(kind, 8, 5)]);
  console.table(await Promise.all([...trials, sitOut("504", 1, 50), sitOut("504", 8, 50)]));
}

export async function interrupt(): Promise<void> {
  const [coders, capUsd] = [8, 5];
  let child: ChildProcess | undefined;
  using vendor = await serveVendor(async () => {
    if (vendor.requests.length === 2 * coders) child?.kill("SIGINT");
    await sleep(3_000);
    return LISTING;
  });
  const onStart = (started: ChildProcess): void => {
    child = started;
  };
  const summary = await run(vendor, { capUsd, coders, iterations: 1, onStart });
  const lost = percent((summary?.total_cost_usd ?? 0) - vendor.billedUsd, capUsd);
  console.table([{ coders, status: summary?.status, calls: vendor.requests.length, lost }]);
}
