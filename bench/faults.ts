/** Random faults against a fleet that always has a run in hand. The faults and their order are seeded. */

import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { kinds } from "../kinds/index.ts";
import { toUsd } from "../shared/base/money.ts";
import { pick, random } from "../shared/base/random.ts";
import type { Event } from "../shared/events/events.ts";
import { audit } from "../shared/ledger/audit.ts";
import { replay } from "../shared/run/fold.ts";
import { totalCharged } from "../shared/run/spend.ts";
import type { SandboxName } from "../shared/sandbox/sandbox.ts";
import {
  eventsAt,
  Fleet,
  isLiveAt,
  type Process,
  submit,
  until,
  writeToyRun,
} from "./fleet/fleet.ts";
import { freePort, type Link, openLink } from "./fleet/link.ts";
import { KEY, PRICE, serveVendor } from "./vendor/vendor.ts";

const LEASE_SECONDS = 3;
const PAST_LEASE_MS = LEASE_SECONDS * 1000 + 1_500;
const TOKENS = { inputTokens: 1_000, outputTokens: 800 };
const CALL_USD = (TOKENS.inputTokens * PRICE.input + TOKENS.outputTokens * PRICE.output) / 1e6;

/** What the vendor knows of one run: its bill, and every verdict that a coder was told. */
interface Witness {
  billedUsd: number;
  told: Set<string>;
}

export interface Trial {
  faults: Record<string, number>;
  runs: number;
  verdicts: number;
  /** Each broken promise, in words. */
  breaches: string[];
}

export async function faultTrial(trial: {
  seed: number;
  count: number;
  sandbox: SandboxName;
  capUsd: number;
}): Promise<Trial> {
  const draw = random(trial.seed);
  const witnesses: Witness[] = [];
  let proposals = 0;
  using vendor = await serveVendor(async ({ model, messages }, turn) => {
    const witness = witnesses[Number(model)];
    if (witness) witness.billedUsd += CALL_USD;
    const [, verdict] = /^Candidate (#\d+: (new best|worse))/.exec(messages.at(-1).content) ?? [];
    if (verdict) witness?.told.add(verdict);
    await sleep(100);
    const content = `${900_000 - ++proposals * (proposals % 3 === 0 ? 1 : -1)}`;
    const calls = [
      { name: "write_file", input: { path: "score", content } },
      { name: "run_eval", input: {} },
    ];
    return { ...TOKENS, calls: turn === 0 ? calls : [] };
  });
  await using stack = new AsyncDisposableStack();
  const fleet = stack.use(new Fleet(trial.sandbox));
  const { scheduler, faults } = await startParts(fleet, stack);

  const runIds: string[] = [];
  const keepBusy = async (): Promise<void> => {
    const latest = runIds.at(-1);
    if (latest && (await isLiveAt(scheduler.address, latest))) return;
    const model = `mock/${witnesses.push({ billedUsd: 0, told: new Set() }) - 1}`;
    const runFile = writeToyRun(join(fleet.dir, "input"), {
      providers: { mock: { base_url: vendor.url, api_key_env: "MOCK_KEY" } },
      prices: { [model]: PRICE },
      budgets: { total_usd: trial.capUsd },
      coders: [{ model, count: 3, max_output_tokens: 1_000 }],
      policies: { max_iterations: 1_000, lease_seconds: LEASE_SECONDS },
    });
    runIds.push(await submit(scheduler.address, runFile));
  };
  const counts: Trial["faults"] = {};
  await keepBusy();
  await until("the first call", async () => proposals > 0);
  for (let count = 0; count < trial.count; count++) {
    await keepBusy();
    await sleep(1_500 * draw());
    const [name = "", strike] = pick(Object.entries(faults), () => 1, draw) ?? [];
    counts[name] = (counts[name] ?? 0) + 1;
    await strike?.();
  }
  await until(
    "the last run to end",
    async () => !(await isLiveAt(scheduler.address, `${runIds.at(-1)}`)),
    600_000,
  );

  const breaches: string[] = [];
  let verdicts = 0;
  for (const [index, runId] of runIds.entries()) {
    const events = await eventsAt(scheduler.address, runId);
    const { breaks } = await audit(join(scheduler.runsDir, runId), { isLive: false });
    const found = [
      ...breaks.map(({ message }) => message),
      ...findBreaches(events, witnesses[index], trial.capUsd),
    ];
    breaches.push(...found.map((breach) => `${runId}: ${breach}`));
    verdicts += events.filter(({ type }) => type === "node.settled").length;
  }
  const sandboxes = await fleet.sandboxes();
  await until("every sandbox to go", async () => (await sandboxes.list()).length === 0).catch(
    (error: Error) => breaches.push(error.message),
  );
  return { faults: counts, runs: runIds.length, verdicts, breaches };
}

async function startParts(
  fleet: Fleet,
  stack: AsyncDisposableStack,
): Promise<{
  scheduler: Awaited<ReturnType<Fleet["startScheduler"]>>;
  faults: Record<string, () => Promise<unknown>>;
}> {
  const redis = await fleet.startRedis();
  const port = await freePort();
  const [toScheduler, toRedis] = [
    stack.use(await openLink(port)),
    stack.use(await openLink(fleet.redisPort)),
  ];
  const keyed = { MOCK_KEY: KEY, PAWL_KEYS: "MOCK_KEY", PAWL_SEATS: "2" };
  const linked = { PAWL_REDIS: `redis://127.0.0.1:${toRedis.port}` };
  const [scheduler, worker, , evaluator, watchdog] = await Promise.all([
    fleet.startScheduler({
      ...linked,
      PAWL_LISTEN: `${port}`,
      PAWL_ADVERTISE: `http://127.0.0.1:${toScheduler.port}`,
    }),
    fleet.serve("worker", { ...keyed, ...linked }),
    fleet.serve("worker", keyed),
    fleet.serve("evaluator"),
    fleet.serve("watchdog"),
  ]);
  const restart = (part: Process) => () => part.kill().then(() => part.start());
  const partition = (link: Link) => async () => {
    using _cut = link.cut();
    await sleep(PAST_LEASE_MS);
  };
  const faults = {
    "kill -9 scheduler": restart(scheduler),
    "kill -9 worker": restart(worker),
    "kill -9 evaluator": restart(evaluator),
    "kill -9 watchdog": restart(watchdog),
    "kill -9 Redis": restart(redis),
    "empty Redis": () => fleet.emptyRedis(),
    async "freeze a worker"() {
      worker.child.kill("SIGSTOP");
      await sleep(PAST_LEASE_MS);
      worker.child.kill("SIGCONT");
    },
    "cut the scheduler off": partition(toScheduler),
    "cut Redis off": partition(toRedis),
  };
  return { scheduler, faults };
}

function findBreaches(events: Event[], witness: Witness | undefined, capUsd: number): string[] {
  // The fold itself throws if a node is settled twice.
  const { ending, nodes, spend } = replay(kinds, events);
  const reportedUsd = toUsd(totalCharged(spend));
  const recorded = new Set(
    [...nodes.values()].map(
      ({ number, verdict }) =>
        `#${number}: ${verdict?.kind === "better" ? "new best" : verdict?.kind}`,
    ),
  );
  return [
    ending?.status !== "budget_exhausted" && `ended as ${ending?.status}: ${ending?.reason}`,
    ...[...nodes.values()].map(
      ({ number, verdict }) => (!verdict || verdict.kind === "failed") && `#${number} has no score`,
    ),
    ...[...(witness?.told.difference(recorded) ?? [])].map(
      (verdict) => `a coder was told "${verdict}", which the ledger lacks`,
    ),
    (witness?.billedUsd ?? 0) > reportedUsd + 1e-9 &&
      `billed $${witness?.billedUsd}, but reported $${reportedUsd}`,
    reportedUsd > capUsd && `reported $${reportedUsd}, past the cap`,
  ].filter((breach) => breach !== false);
}

export async function faults(): Promise<void> {
  console.log(await faultTrial({ seed: 1, count: 200, sandbox: "docker", capUsd: 0.5 }));
}
