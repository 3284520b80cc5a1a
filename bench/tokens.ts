/** What a run of ten iterations sends, and how much of that a vendor would read from its cache. */
import { mkdirSync, mkdtempDisposableSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { automaticCache, markedCache } from "./vendor/cache.ts";
import type { Script } from "./vendor/dialects.ts";
import { percent, startPawl } from "./vendor/run.ts";
import { PRICE, serveVendor } from "./vendor/vendor.ts";

const ITERATIONS = 10;

function writeProblem(dir: string, lines: number): void {
  const steps = Array.from(
    { length: lines },
    (_, index) => `step_${index}() { echo "this is step number ${index}"; }\n`,
  );
  const problem = {
    candidate: "candidate.sh",
    entrypoints: { correctness: "sh candidate.sh", benchmark: "sh bench.sh" },
    score: { metric: "cost", direction: "minimize" },
  };
  mkdirSync(dir);
  writeFileSync(join(dir, "problem.yaml"), JSON.stringify(problem));
  writeFileSync(join(dir, "bench.sh"), '. ./candidate.sh\necho "{\\"score\\": $cost}"\n');
  writeFileSync(join(dir, "candidate.sh"), `cost=100\n${steps.join("")}`);
}

/** It reads the file, edits it, runs a command, evaluates and signs off. Every other edit is a gain. */
function play(iteration: number, turn: number): Script {
  const step = `step_${7 * iteration}() {`;
  const replace = `cost=$((cost ${iteration % 2 ? "+" : "-"} 1))\n${step}`;
  const calls = [
    [
      { name: "declare_approach", input: { approach: `change step ${iteration}` } },
      { name: "read_file", input: { path: "candidate.sh" } },
    ],
    [{ name: "edit_file", input: { path: "candidate.sh", edits: [{ search: step, replace }] } }],
    [{ name: "run_command", input: { command: `seq ${iteration}000 ${iteration}400` } }],
    [{ name: "run_eval", input: {} }],
  ];
  return { calls: calls[turn] };
}

async function measure(api: string, lines: number): Promise<object> {
  const cache = api === "messages" ? markedCache() : automaticCache();
  const total = { iterations: 0, input: 0, cached: 0 };
  using vendor = await serveVendor((request, turn) => {
    const counts = cache(request);
    total.iterations += turn === 0 ? 1 : 0;
    total.input += counts.inputTokens;
    total.cached += counts.cachedTokens;
    return { ...play(total.iterations, turn), ...counts };
  });
  using scratch = mkdtempDisposableSync(join(tmpdir(), "pawl-bench-"));
  writeProblem(join(scratch.path, "problem"), lines);
  const model = api === "messages" ? "mock/claude-sonnet-5-5" : "mock/gpt-6.1-sol";
  const runFile = {
    problem: "problem",
    providers: { mock: { api, base_url: vendor.url, api_key_env: "MOCK_KEY" } },
    prices: { [model]: PRICE },
    budgets: { total_usd: 100 },
    coders: [{ model }],
    policies: { max_iterations: ITERATIONS },
    search: { policy: "greedy" },
  };
  writeFileSync(join(scratch.path, "run.yaml"), JSON.stringify(runFile));
  const summary = await startPawl(scratch.path, ["run", "run.yaml"]).summary;
  if (summary?.iterations !== ITERATIONS)
    throw new Error(`the run ended as ${JSON.stringify(summary)}`);
  return {
    ...{ api, "source, lines": lines, calls: vendor.requests.length, "input tokens": total.input },
    ...{
      "from cache": percent(total.cached, total.input),
      billed: `$${vendor.billedUsd.toFixed(2)}`,
    },
  };
}

export async function tokens(): Promise<void> {
  const rows: object[] = [];
  for (const lines of [1_000, 80])
    for (const api of ["chat", "messages", "responses"]) rows.push(await measure(api, lines));
  console.table(rows);
}
