/** The limits on a command, written once for every sandbox. */
import type { Readable, Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { limits } from "../base/limits.ts";
import type { Ending, ExecOptions, ExecResult } from "./sandbox.ts";

export interface Command {
  /** Only if it was asked for. Otherwise the command finds its input closed. */
  stdin: Writable | undefined;
  stdout: Readable;
  stderr: Readable;
  /** The first process's exit code, whoever still holds the streams open. */
  exited: Promise<number>;
  /** Ends all that is left of the command. `ending` is undefined after an abort or a fault. */
  killTree(ending: Ending | undefined): Promise<void>;
}

/** Watches something that the system does not limit for us. */
export interface Meter {
  everyMs: number;
  /** What the command is doing too much of, in words that follow "ended for". */
  excess(): Promise<string | undefined>;
}

const KILLED: Ending = { kind: "exited", code: 137 };

/** Only a process that escaped the sandbox can keep a stream open this long after the kill. */
const DRAIN_MS = 1_000;
/** An ending that is noticed this long after the time limit was not being watched for. */
const LATE_MS = 1_000;

export async function runCommand(
  start: (argv: readonly string[], hasStdin: boolean) => Command | Promise<Command>,
  argv: readonly string[],
  options: ExecOptions,
  meters: Meter[] = [],
): Promise<ExecResult> {
  options.signal.throwIfAborted();
  if (!options.tunnel) return supervise(await start(argv, false), options, meters);
  const { behindTunnel, openTunnel } = await import("./tunnel.ts");
  const command = await start(behindTunnel(argv), true);
  const stdout = openTunnel(command.stdin as Writable, command.stdout, options.tunnel);
  return supervise({ ...command, stdout }, options, meters);
}

/** The command ends as one does that the kernel kills for its memory, and is told why. */
export function endedFor(overuse: string, ran: ExecResult): ExecResult {
  const stderr = `${ran.stderr}\nThe command was ended for ${overuse}.\n`.trimStart();
  return { ...ran, ending: KILLED, stderr, overuse };
}

async function supervise(
  command: Command,
  options: ExecOptions,
  meters: Meter[],
): Promise<ExecResult> {
  const startedAtMs = performance.now();
  const { promise: ended, resolve, reject } = Promise.withResolvers<Ending>();
  const flooded: Ending = { kind: "flooded", limitBytes: limits.outputBytes };
  const tails = { stdout: Buffer.alloc(0), stderr: Buffer.alloc(0) };
  let printedBytes = 0;
  for (const stream of ["stdout", "stderr"] as const) {
    command[stream].on("data", (chunk: Buffer) => {
      printedBytes += chunk.length;
      if (printedBytes > limits.outputBytes) return resolve(flooded);
      tails[stream] = Buffer.concat([tails[stream], chunk]).subarray(-limits.keptOutputBytes);
      options.onOutput?.(stream, chunk);
    });
  }

  const { timeoutMs, signal } = options;
  // An exit that is already waiting to be read gets its turn before the timeout does.
  const timeOut = (): unknown => setImmediate(resolve, { kind: "timed-out", limitMs: timeoutMs });
  const timer = setTimeout(timeOut, timeoutMs);
  const abort = (): void => reject(signal.reason);
  signal.addEventListener("abort", abort);
  if (signal.aborted) abort();
  command.exited.then((code) => resolve({ kind: "exited", code }), reject);
  let overuse: string | undefined;
  const onExcess = (excess: string): void => {
    overuse ??= excess;
    resolve(KILLED);
  };
  const watches = new DisposableStack();
  for (const meter of meters) watches.defer(watch(meter, reject, onExcess));

  let ending: Ending | undefined;
  let durationMs: number;
  try {
    ending = await ended;
    durationMs = performance.now() - startedAtMs;
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", abort);
    watches.dispose();
    await command.killTree(overuse ? undefined : ending);
    await Promise.all([drain(command.stdout), drain(command.stderr)]);
  }
  if (printedBytes > limits.outputBytes) ending = flooded;
  const isSuccess = ending.kind === "exited" && ending.code === 0;
  if (!isSuccess && durationMs > timeoutMs + LATE_MS) {
    throw new Error("Pawl was suspended during a command, so its failure proves nothing");
  }
  const ran = { ending, stdout: decode(tails.stdout), stderr: decode(tails.stderr), durationMs };
  return overuse ? endedFor(overuse, ran) : ran;
}

/** Reads the meter until the function that this returns is called. */
function watch(
  meter: Meter,
  onError: (error: unknown) => void,
  onExcess: (excess: string) => void,
): () => void {
  let isStopped = false;
  const timer = setTimeout(() => {
    meter.excess().then((excess) => {
      if (isStopped) return;
      if (excess) onExcess(excess);
      else timer.refresh();
    }, onError);
  }, meter.everyMs);
  return () => {
    isStopped = true;
    clearTimeout(timer);
  };
}

async function drain(stream: Readable): Promise<void> {
  await finished(stream, { signal: AbortSignal.timeout(DRAIN_MS) }).catch(() => stream.destroy());
}

/** A tail may start inside a character: its stray continuation bytes are dropped. */
function decode(tail: Buffer): string {
  const start = tail.findIndex((byte) => (byte & 0xc0) !== 0x80);
  return tail.toString("utf8", Math.max(start, 0));
}
