/** The cap against a mock vendor's own bill, over all three APIs, with and without `kill -9`. */
import type { ChildProcess } from "node:child_process";
import { mkdtempDisposableSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { random } from "../shared/base/random.ts";
import { percent, root, startPawl } from "./vendor/run.ts";
import { PRICE, serveVendor } from "./vendor/vendor.ts";

const APIS = ["chat", "messages", "responses"];
const OUTPUT_TOKENS = 8_000;
/** About 20 worst-case reservations. */
const CAP_USD = 2;

async function trial(coderCount: number, kills: number): Promise<Record<string, string | number>> {
  const draw = random(coderCount);
  let child: ChildProcess | undefined;
  let killsLeft = kills;
  using vendor = await serveVendor(async () => {
    // The reply is billed though its caller is dead, as it would be.
    if (killsLeft > 0 && child?.killed === false && draw() < 0.2) {
      killsLeft -= 1;
      child.kill("SIGKILL");
    }
    await sleep(20 + 100 * draw());
    return { outputTokens: Math.ceil(OUTPUT_TOKENS * draw()) };
  });
  using scratch = mkdtempDisposableSync(join(tmpdir(), "pawl-bench-"));
  const runFile = {
    problem: join(root, "examples/problems/circles"),
    providers: Object.fromEntries(
      APIS.map((api) => [api, { api, base_url: vendor.url, api_key_env: "MOCK_KEY" }]),
    ),
    prices: Object.fromEntries(APIS.map((api) => [`${api}/m`, PRICE])),
    budgets: { total_usd: CAP_USD },
    coders: Array.from({ length: coderCount }, (_, n) => ({
      id: n,
      model: `${APIS[n % 3]}/m`,
      max_output_tokens: OUTPUT_TOKENS,
    })),
    policies: { max_iterations: 1_000, eval_recency_iters: 1_000 },
  };
  writeFileSync(join(scratch.path, "run.yaml"), JSON.stringify(runFile));

  const runDir = (): string =>
    join(
      scratch.path,
      "runs",
      `${readdirSync(join(scratch.path, "runs")).find((name) => !name.startsWith("."))}`,
    );
  for (let args = ["run", "run.yaml"]; ; args = ["resume", runDir()]) {
    const started = startPawl(scratch.path, args);
    child = started.child;
    const summary = await started.summary;
    if (!summary) continue;
    const [, worst] =
      /"type":"call.reserved".*?"nanoUsd":(\d+)/.exec(
        readFileSync(join(runDir(), "ledger.jsonl"), "utf8"),
      ) ?? [];
    const reservations = Math.round((CAP_USD * 1e9) / Number(worst));
    return {
      coders: coderCount,
      kills: kills - killsLeft,
      status: summary.status,
      "cap, in reservations": reservations,
      billed: percent(vendor.billedUsd, CAP_USD),
      reported: percent(summary.total_cost_usd, CAP_USD),
    };
  }
}

export async function budget(): Promise<void> {
  const rows = [];
  for (const kills of [0, 3])
    for (const coders of [1, 8, 64]) rows.push(await trial(coders, kills));
  console.table(rows);
}
