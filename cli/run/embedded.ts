/** The four services in one process, over the in-process queue or over BullMQ. */

import { destination, type Logger, pino } from "pino";
import { kinds } from "../../kinds/index.ts";
import { startEvaluator } from "../../services/evaluator/main.ts";
import { type OwnedRun, startScheduler } from "../../services/scheduler/main.ts";
import { startWatchdog } from "../../services/watchdog/main.ts";
import { preload, startWorker, startWorkerWith } from "../../services/worker/main.ts";
import { gpuQueue } from "../../shared/devices/devices.ts";
import { allAgents, allModels } from "../../shared/events/settings.ts";
import { runPaths } from "../../shared/ledger/directory.ts";
import { inProcessQueue } from "../../shared/queue/in-process.ts";
import type { Queue } from "../../shared/queue/queue.ts";
import { withSpares } from "../../shared/sandbox/spares.ts";
import { credentialNames } from "../../shared/vendors/access.ts";
import { say } from "../io/output.ts";
import { stopRunOnSignals } from "../io/signals.ts";
import type { Ready } from "./preflight.ts";

/** By then the baseline is being measured, which leaves this process idle. */
const PRELOAD_MS = 50;

/** Resolves when the run has ended and every sandbox has gone. */
export async function runEmbedded(
  run: OwnedRun,
  ready: Ready,
  redisUrl: string | undefined,
): Promise<void> {
  using signals = stopRunOnSignals();
  const log = openLog(runPaths(run.dir).log);
  await using queue = await openQueue(redisUrl, ready.owner, log);
  const scheduler = startScheduler(run, queue, log);
  const parts = { kinds, api: scheduler.api, queue, sandboxes: ready.sandboxes, log };
  const { settings, problem } = run.state;
  const { gpu, timing } = problem.sandbox;
  // Nothing is done ahead in a timed problem, where it would disturb the launches.
  if (!timing) setTimeout(preload, PRELOAD_MS, allAgents(settings)).unref();
  await using spares = timing ? undefined : withSpares(ready.sandboxes);
  const gateParts = { ...parts, sandboxes: spares ?? ready.sandboxes };
  await using _watchdog = await startWatchdog({
    ...gateParts,
    schedulers: async () => [scheduler.api],
  });
  await using _evaluator = startEvaluator(gateParts, {
    isAlone: true,
    isRemote: problem.remote !== undefined,
    wants: gpu && (async () => [gpuQueue(gpu)]),
  });
  // Each coder has a slot, and so has the director.
  const slots = settings.coders.length + 1;
  const keys = allModels(settings).flatMap(credentialNames);
  await using _worker = startWorkerWith(parts, keys, { slots });
  await using _host = startWorker(parts, { queueNames: ["seat"], slots });
  await scheduler.drive(signals);
}

async function openQueue(redisUrl: string | undefined, owner: string, log: Logger): Promise<Queue> {
  if (redisUrl === undefined) return inProcessQueue();
  const [{ bullQueue }, { connectRedis }] = await Promise.all([
    import("../../shared/queue/bullmq.ts"),
    import("../../shared/queue/redis.ts"),
  ]);
  return bullQueue(connectRedis(redisUrl, say), owner, log);
}

function openLog(path: string): Logger {
  // A log that cannot be written is dropped. The ledger's own failure is what stops the run.
  const file = destination({ dest: path, sync: true, maxLength: 1 << 20 }).on("error", () => {});
  return pino({ level: process.env.PAWL_LOG_LEVEL ?? "info", base: undefined }, file);
}
