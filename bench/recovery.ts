/** How long work stands still after two faults, under the default policies. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CLI, Fleet, submit, until, writeToyRun } from "./fleet/fleet.ts";
import { KEY, serveVendor, type Vendor } from "./vendor/vendor.ts";

const TRIALS = 10;
const keyed = { MOCK_KEY: KEY, PAWL_KEYS: "MOCK_KEY" };

function runFileFor(fleet: Fleet, vendor: Vendor): string {
  return writeToyRun(join(fleet.dir, "input"), {
    providers: { mock: { base_url: vendor.url, api_key_env: "MOCK_KEY" } },
    prices: { "mock/m": { input: 0, output: 0 } },
    coders: [{ model: "mock/m" }],
    policies: { max_iterations: 1_000_000, eval_recency_iters: 1_000_000 },
  });
}

/** From the last call before a job is lost to the first one after. */
async function afterEmptyRedis(): Promise<number[]> {
  await using fleet = new Fleet("none");
  await fleet.startRedis();
  const callsAtMs: number[] = [];
  using vendor = await serveVendor(() => {
    callsAtMs.push(performance.now());
    return {};
  });
  const args = ["run", runFileFor(fleet, vendor), "--sandbox", "none", "--redis", fleet.redisUrl];
  const child = spawn(process.execPath, [CLI, ...args], {
    cwd: fleet.dir,
    env: { ...process.env, ...keyed },
    stdio: "ignore",
  });
  await until("the first call", async () => callsAtMs.length > 0);
  const gaps: number[] = [];
  while (gaps.length < TRIALS) {
    // Only a job that is in Redis can be lost with it, so it is emptied again until one has been.
    await until("a lost job", async () =>
      fleet.emptyRedis().then(() => performance.now() - (callsAtMs.at(-1) ?? 0) > 500),
    );
    const lastMs = callsAtMs.at(-1) ?? 0;
    gaps.push(
      (await until("the next call", async () => callsAtMs.find((atMs) => atMs > lastMs))) - lastMs,
    );
  }
  child.kill();
  await once(child, "exit");
  return gaps;
}

/** From `kill -9` of a worker in mid-call until another worker makes that call. */
async function afterKilledWorker(): Promise<number[]> {
  await using fleet = new Fleet("none");
  await fleet.startRedis();
  using vendor = await serveVendor(() => new Promise(() => {}));
  const [{ address }] = await Promise.all([
    fleet.startScheduler(),
    fleet.serve("evaluator"),
    fleet.serve("watchdog"),
  ]);
  let holder = await fleet.serve("worker", keyed);
  await submit(address, runFileFor(fleet, vendor));
  await until("the first call", async () => vendor.requests.length > 0);
  const gaps: number[] = [];
  while (gaps.length < TRIALS) {
    const next = await fleet.serve("worker", keyed);
    // The kills fall at every point between two heartbeats.
    await sleep((3_000 * gaps.length) / TRIALS);
    const killedAtMs = performance.now();
    await holder.kill();
    await until("the call to be made again", async () => vendor.requests.length > gaps.length + 1);
    gaps.push(performance.now() - killedAtMs);
    holder = next;
  }
  return gaps;
}

export async function recovery(): Promise<void> {
  const row = (fault: string, gaps: number[]): object => ({
    fault,
    "shortest, s": (Math.min(...gaps) / 1000).toFixed(1),
    "longest, s": (Math.max(...gaps) / 1000).toFixed(1),
  });
  console.table([
    row("Redis emptied under run --redis", await afterEmptyRedis()),
    row("a worker killed", await afterKilledWorker()),
  ]);
}
