/** Commands in a running container, and the measuring of what they write. */
import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type Docker from "dockerode";
import { z } from "zod";
import { hasCode } from "../base/errors.ts";
import { assignments, runThenSweep, SWEEP, UID, wasSwept } from "./container.ts";
import { CHORE, type Disk, DiskLimit } from "./disk.ts";
import {
  type Ending,
  type ExecOptions,
  type Sandbox,
  type SandboxSpec,
  WORKSPACE,
} from "./sandbox.ts";
import { type Command, type Meter, runCommand } from "./supervise.ts";

const SWEEP_MS = 5_000;
/** The engine adds up the container's files each time that it is asked. */
const MEASURE_MS = 1_000;

const Size = z.object({ SizeRw: z.number().default(0) });

export function commandsIn(container: Docker.Container, spec: SandboxSpec): Sandbox["exec"] {
  const run = (argv: readonly string[], options: ExecOptions, meters: Meter[] = []) =>
    runCommand(
      (words, hasStdin) => start(container, words, hasStdin, options),
      argv,
      options,
      meters,
    );
  const disk = new DiskLimit(spec, {
    everyMs: MEASURE_MS,
    measure: (isTooMuch) => measure(container, isTooMuch),
    scratch: "/tmp",
    run: (argv) => run(argv, CHORE),
  });
  return async (argv, options) => disk.settle(await run(argv, options, [disk]));
}

async function measure(
  container: Docker.Container,
  isTooMuch: Parameters<Disk["measure"]>[0],
): ReturnType<Disk["measure"]> {
  try {
    const options = { size: true } as Docker.ContainerInspectOptions;
    const heldBytes = Size.parse(await container.inspect(options)).SizeRw;
    if (!isTooMuch({ heldBytes, freeBytes: 0 })) return undefined;
    // As root, so that the sweep at the end of a command spares it.
    const df = await container.exec({ Cmd: ["df", "-Pk", "/"], User: "0", AttachStdout: true });
    const [, freeKiB = Infinity] = /(\d+) +\d+%/.exec(await text(await df.start({}))) ?? [];
    return { heldBytes, freeBytes: Number(freeKiB) * 1024 };
  } catch {
    // The engine fails to add up files that are changing. If it has failed for good, so will the command.
    return undefined;
  }
}

async function start(
  container: Docker.Container,
  argv: readonly string[],
  hasStdin: boolean,
  { env, timeoutMs }: ExecOptions,
): Promise<Command> {
  const execution = await container.exec({
    Cmd: ["sh", "-c", runThenSweep(timeoutMs), "sh", ...argv],
    Env: assignments(env),
    User: `${UID}:${UID}`,
    WorkingDir: WORKSPACE,
    AttachStdin: hasStdin,
    AttachStdout: true,
    AttachStderr: true,
  });
  const stream = await execution.start(hasStdin ? { hijack: true, stdin: true } : {});
  const [stdout, stderr] = [new PassThrough(), new PassThrough()];
  container.modem.demuxStream(stream, stdout, stderr);
  const exited = finished(stream, { writable: false })
    .catch((error: unknown) => {
      // Input may still be on its way when the command ends.
      if (!hasStdin || !hasCode(error, "EPIPE", "ECONNRESET")) throw error;
    })
    .finally(() => [stdout.end(), stderr.end()])
    .then(() => readExitCode(execution, container));

  // Closing the stream would leave the command running. A restart ends every process and keeps the
  // files, but now and then leaves the engine unable to run another, so it is the last resort.
  const killTree = async (ending: Ending | undefined): Promise<void> => {
    if (!wasSwept(ending) && !(await sweep(container))) await container.restart({ t: 0 });
  };
  return { stdin: hasStdin ? stream : undefined, stdout, stderr, exited, killTree };
}

/** False if it could not be done, as when the command has left no room for another process. */
async function sweep(container: Docker.Container): Promise<boolean> {
  const execution = await container.exec({
    Cmd: ["sh", "-c", `${SWEEP}; exit 0`],
    User: `${UID}:${UID}`,
  });
  await execution.start({ Detach: true }).then(
    (stream) => stream.resume(),
    () => {},
  );
  for (const deadline = AbortSignal.timeout(SWEEP_MS); !deadline.aborted; await sleep(10)) {
    const { Running, ExitCode } = await execution.inspect();
    if (!Running && ExitCode !== null) return ExitCode === 0;
  }
  return false;
}

async function readExitCode(execution: Docker.Exec, container: Docker.Container): Promise<number> {
  let state = await execution.inspect();
  while (state.Running || state.ExitCode === null)
    state = await sleep(10).then(() => execution.inspect());
  // A command that died with its container says nothing about the candidate: `top` throws then.
  if (state.ExitCode !== 0) await container.top();
  if (state.Pid === 0) throw new Error("the Docker engine could not start the command");
  return state.ExitCode;
}
