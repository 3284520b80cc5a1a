/** The launcher that a recipe works with: real sandboxes, real randomness and this machine's clock. */

import { randomInt } from "node:crypto";
import * as os from "node:os";
import { LRUCache } from "lru-cache";
import { withEnvironment } from "../../shared/base/environment.ts";
import { LimitError } from "../../shared/base/errors.ts";
import { type Files, toTree } from "../../shared/base/files.ts";
import { formatBytes, limits } from "../../shared/base/limits.ts";
import { type Device, describeCards } from "../../shared/devices/devices.ts";
import { findDeviceNode } from "../../shared/devices/smi.ts";
import type { Launch, Launched, Launcher } from "../../shared/run/launch.ts";
import { place, takeTurn } from "../../shared/sandbox/cores.ts";
import { type RegistryAccess, registryAccess } from "../../shared/sandbox/registries.ts";
import type { Sandbox, Sandboxes } from "../../shared/sandbox/sandbox.ts";
import type { DeviceWatch } from "./device-watch.ts";
import { compilation, guardEnv, guardFiles } from "./guard/guard.ts";
import { host, hostEnv, tethered } from "./host.ts";
import { collectSignals } from "./tamper-signals.ts";

/** Time for a sandbox to be filled and emptied, beyond its command's own. */
const HANDLING_MS = 120_000;
const COMPILE_MS = 30_000;
const bytecode = new LRUCache<string, Files>({ max: 64 });

export interface LauncherNeeds extends Pick<Launcher, "files"> {
  sandboxes: Sandboxes;
  runId?: string;
  attemptId: string;
  signal: AbortSignal;
  /** Tells the operator of a long wait. */
  note: (text: string) => void;
  /** The step's GPUs, if it has any. */
  watch?: DeviceWatch | undefined;
}

export function createLauncher(needs: LauncherNeeds): Launcher & { stored: Buffer[][] } {
  const stored: Buffer[][] = [];
  return {
    stored,
    files: needs.files,
    launch(spec) {
      const { watch } = needs;
      if (spec.isOnHost)
        return launch({ ...needs, sandboxes: host }, { ...spec, argv: tethered(spec.argv) }, []);
      if (!watch || !spec.usesDevice) return launch(needs, spec, []);
      return launchAlone(needs, watch, spec);
    },
    store(files) {
      const tree = toTree(files);
      stored.push(tree.blobs);
      return tree.hash;
    },
    seed: () => String(randomInt(2 ** 31)),
    nowMs: () => performance.now(),
    hardware: () => ({
      cpu: os.cpus()[0]?.model.trim() ?? os.arch(),
      cores: os.availableParallelism(),
      memoryMb: Math.round(os.totalmem() / 2 ** 20),
      os: `${os.type()} ${os.release()} ${os.arch()}`,
      sandbox: needs.sandboxes.name,
      gpu:
        needs.watch &&
        `${describeCards(needs.watch.devices)}, driver ${needs.watch.devices[0]?.driver}`,
    }),
  };
}

/** A launch that had company is made again, and the recipe sees nothing of it. */
async function launchAlone(
  needs: LauncherNeeds,
  watch: DeviceWatch,
  spec: Launch,
): Promise<Launched> {
  const isOurChild = !["docker", "pod"].includes(needs.sandboxes.name);
  const { ran, printed } = await watch.alone(async () => {
    const chunks: Buffer[] = [];
    const onStdout = spec.onStdout && ((chunk: Buffer): void => void chunks.push(chunk));
    return { ran: await launch(needs, { ...spec, onStdout }, watch.devices), printed: chunks };
  }, isOurChild);
  for (const chunk of printed) spec.onStdout?.(chunk);
  return ran;
}

/** Python would take as long to compile the guard as to start, so that is done once for each image. */
async function guardBytecode(needs: LauncherNeeds, { guard, resources }: Launch): Promise<Files> {
  const hasPython =
    guard && [...guard.candidate, ...guard.evaluator].some((path) => path.endsWith(".py"));
  if (!hasPython) return new Map();
  const key = `${needs.sandboxes.name} ${resources.image} ${resources.packages} ${resources.env?.PATH}`;
  const keep = { paths: (path: string) => path.endsWith(".pyc"), limit: limits.build };
  const compiled =
    bytecode.get(key) ??
    (await launch(needs, { ...compilation, resources, keep, timeoutMs: COMPILE_MS }, [])).kept;
  bytecode.set(key, compiled);
  return compiled;
}

async function launch(needs: LauncherNeeds, spec: Launch, lent: Device[]): Promise<Launched> {
  const { sandboxes, runId, attemptId, signal, note, watch, files: readTree } = needs;
  const { argv, timeoutMs, guard, hasNetwork, onStdout } = spec;
  const compiled = await guardBytecode(needs, spec);
  const { timing, env, ...resources } = spec.resources;
  // A GPU's lock is its launch's turn, so that steps on different ones run side by side.
  const { cores, takesTurn } = place(
    lent.length > 0 ? undefined : timing,
    spec.isTimed ?? false,
    sandboxes.pinsCores?.() === false ? [] : undefined,
  );
  const devices = await Promise.all(
    lent.map(async ({ uuid }) => ({ uuid, node: await findDeviceNode(uuid) })),
  );
  using turn = new DisposableStack();
  if (takesTurn)
    turn.use(
      await takeTurn(signal, () =>
        note("waiting for the timing cores, which another launch or run holds"),
      ),
    );

  const startedAtMs = performance.now();
  const registries = hasNetwork ? await registryAccess() : undefined;
  const files = new Map([
    ...spec.files,
    ...(guard ? guardFiles(guard) : []),
    ...compiled,
    ...(registries?.files ?? []),
  ]);
  const lifetimeMs = timeoutMs + HANDLING_MS;
  await using sandbox = await sandboxes.open({
    runId,
    attemptId,
    files,
    lifetimeMs,
    cores,
    devices,
    hasNetwork,
    signal,
    readTree,
    ...resources,
  });
  const ran = await sandbox.exec(withEnvironment(env, argv), {
    timeoutMs,
    signal,
    env: {
      ...(spec.isOnHost
        ? hostEnv()
        : watch && { CUDA_VISIBLE_DEVICES: lent.map(({ uuid }) => uuid).join(",") }),
      ...(guard && guardEnv(sandbox.workspace)),
      ...registries?.env(sandbox.workspace),
    },
    onOutput: (stream, chunk) => stream === "stdout" && onStdout?.(chunk),
  });
  turn.dispose();

  const succeeded = ran.ending.kind === "exited" && ran.ending.code === 0;
  const kept = await bringBack(sandbox, succeeded ? spec.keep : undefined);
  const tamperSignals = guard ? await collectSignals(sandbox, spec.files, guard) : [];
  const launched = { ...ran, ...kept, tamperSignals, costMs: performance.now() - startedAtMs };
  return registries ? withoutCredentials(launched, registries) : launched;
}

/** What a set-up prints and writes goes into the ledger, and from there to coders. */
function withoutCredentials(ran: Launched, { redact }: RegistryAccess): Launched {
  const kept = [...ran.kept].map(([path, file]) => {
    // Latin-1 gives back every byte as it was, whatever the file holds.
    const text = file.bytes.toString("latin1");
    const redacted = redact(text);
    return [
      path,
      redacted === text ? file : { ...file, bytes: Buffer.from(redacted, "latin1") },
    ] as const;
  });
  return { ...ran, stdout: redact(ran.stdout), stderr: redact(ran.stderr), kept: new Map(kept) };
}

async function bringBack(
  sandbox: Sandbox,
  keep: Launch["keep"],
): Promise<Pick<Launched, "kept" | "excess">> {
  if (!keep) return { kept: new Map() };
  try {
    return { kept: await sandbox.read(keep.paths, keep.limit) };
  } catch (error) {
    if (!(error instanceof LimitError)) throw error;
    // The error names a file, and its name is the candidate's to choose.
    const { name, bytes, fileCount } = keep.limit;
    const count = fileCount > 1 ? ` in ${fileCount} files` : "";
    return { kept: new Map(), excess: `${name} may hold at most ${formatBytes(bytes)}${count}` };
  }
}
