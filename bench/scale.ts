/**
 * 500 coders over four worker processes, against a mock vendor that takes 10 s a call. Each iteration
 * is three calls and two tool calls to the scheduler. Nothing is proposed, so nothing is evaluated.
 */
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { eventsAt, Fleet, submit, until, writeToyRun } from "./fleet/fleet.ts";
import { KEY, PRICE, serveVendor } from "./vendor/vendor.ts";

const CODERS = 500;
const WORKERS = 4;
const CALL_MS = 10_000;
const WINDOW_MS = 120_000;

export async function scale(): Promise<void> {
  await using fleet = new Fleet("none");
  await fleet.startRedis();
  const answeredAtMs: number[] = [];
  using vendor = await serveVendor(async (_, turn) => {
    await sleep(CALL_MS);
    answeredAtMs.push(performance.now());
    return { calls: turn < 2 ? [{ name: "query_knowledge", input: { query: "cost" } }] : [] };
  });
  const env = { MOCK_KEY: KEY, PAWL_KEYS: "MOCK_KEY", PAWL_SEATS: `${CODERS / WORKERS}` };
  const workers = Array.from({ length: WORKERS }, () => fleet.serve("worker", env));
  const [{ address }] = await Promise.all([
    fleet.startScheduler(),
    fleet.serve("evaluator"),
    fleet.serve("watchdog"),
    ...workers,
  ]);
  const runFile = writeToyRun(join(fleet.dir, "input"), {
    providers: { mock: { base_url: vendor.url, api_key_env: "MOCK_KEY" } },
    prices: { "mock/m": PRICE },
    budgets: { total_usd: 1_000 },
    coders: [{ model: "mock/m", count: CODERS }],
    policies: { max_iterations: 1_000, eval_recency_iters: 1_000 },
  });
  const runId = await submit(address, runFile);
  const submittedAtMs = performance.now();
  await until("every coder's first call", async () => vendor.requests.length >= CODERS);
  const startMs = performance.now();
  await sleep(WINDOW_MS);
  const calls = answeredAtMs.filter((atMs) => atMs >= startMs && atMs < startMs + WINDOW_MS).length;
  const events = await eventsAt(address, runId);
  console.table({
    "seconds to 500 calls": ((startMs - submittedAtMs) / 1000).toFixed(1),
    "calls a second": ((1000 * calls) / WINDOW_MS).toFixed(1),
    "share of the ideal rate": `${((100 * calls * CALL_MS) / (CODERS * WINDOW_MS)).toFixed(1)}%`,
    "leases lost": events.filter(
      (event) => event.type === "watchdog.acted" && event.signal === "lease",
    ).length,
  });
}
