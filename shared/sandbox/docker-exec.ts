/** Commands in a running container, and the measuring of what they write. */

import { PassThrough } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type Docker from "dockerode";
import { z } from "zod";
import { hasCode } from "../base/errors.ts";
import type { Layer } from "../base/layers.ts";
import { totalBytes } from "../base/layers.ts";
import { assignments, runThenSweep, SWEEP, UID, wasSwept } from "./container.ts";
import type { Container } from "./container-changes.ts";
import { CHORE, type Disk, DiskLimit } from "./disk.ts";
import type { ExecResult } from "./sandbox.ts";
import { type Ending, type ExecOptions, type SandboxSpec, WORKSPACE } from "./sandbox.ts";
import { type Command, type Meter, runCommand } from "./supervise.ts";
import { toTar } from "./tar.ts";
import { WAITING_SHELL, WaitingShell } from "./waiting-shell.ts";

const SWEEP_MS = 5_000;
/** The engine adds up the container's files each time that it is asked. */
const MEASURE_MS = 1_000;

const Size = z.object({ SizeRw: z.number().default(0) });

/** Past this, the engine takes files in more quickly than a shell does. */
const SHELL_BYTES = 4 * 2 ** 20;
const HAS_TAR = "{ command -v head && command -v tar; } >/dev/null";

/**
 * Each call to the engine takes longer than a small evaluator runs. So a shell is started ahead, which takes
 * in the last few files and then becomes the first command. Another waits to hand back what that has left.
 */
export class DockerCommands {
  readonly #container: Docker.Container;
  readonly #disk: DiskLimit;
  #waiting: { shell: WaitingShell; hasTar: boolean } | undefined;
  #reader: WaitingShell | undefined;

  constructor(container: Docker.Container, spec: SandboxSpec, givenBytes: number) {
    this.#container = container;
    this.#disk = new DiskLimit(spec, {
      everyMs: MEASURE_MS,
      givenBytes,
      measure: (isTooMuch) => measure(container, isTooMuch),
      scratch: "/tmp",
      run: (argv) => this.#run(argv, CHORE, []),
    });
  }

  async prepare(): Promise<void> {
    const startShell = async (user?: string): Promise<WaitingShell> =>
      WaitingShell.from(await start(this.#container, WAITING_SHELL, true, {}, user));
    // As another user, so that the sweep at the end of the command spares it.
    const [shell, reader] = await Promise.all([startShell(), startShell(`${UID + 1}:${UID}`)]);
    this.#reader = reader;
    this.#waiting = { shell, hasTar: await shell.ask(HAS_TAR) };
  }

  async write(layers: readonly Layer[]): Promise<void> {
    const { shell, hasTar } = this.#waiting ?? {};
    if (shell && hasTar && totalBytes(layers) <= SHELL_BYTES) {
      const archive = await buffer(toTar(layers, { root: "", uid: UID }));
      const unpack = `head -c ${archive.length} | { tar -xf -; status=$?; cat; exit $status; } >/dev/null 2>&1`;
      if (await shell.ask(unpack, archive)) return;
    }
    const archive = toTar(layers, { root: WORKSPACE.slice(1), uid: UID });
    await this.#container.putArchive(archive, { path: "/" });
  }

  readonly ask: Container["ask"] = async (script, input, read) => {
    const reader = this.#reader?.hasEnded === false ? this.#reader : undefined;
    this.#reader = undefined;
    const { stdin, stdout, stderr, exited } =
      reader?.run(script, [], {}, true) ??
      (await start(this.#container, ["sh", "-c", script], true));
    stdin?.on("error", () => {}).write(input);
    stderr.resume();
    const [result, code] = await Promise.all([read(stdout), exited]);
    if (code !== 0) throw new Error(`a script of Pawl's exited with ${code}`);
    return result;
  };

  async exec(argv: readonly string[], options: ExecOptions): Promise<ExecResult> {
    return this.#disk.settle(await this.#run(argv, options, [this.#disk]));
  }

  #run(argv: readonly string[], options: ExecOptions, meters: Meter[]): Promise<ExecResult> {
    const { env = {}, timeoutMs } = options;
    const script = runThenSweep(timeoutMs);
    const launch = (words: readonly string[], hasStdin: boolean): Command | Promise<Command> => {
      const shell = this.#waiting?.shell;
      const command = shell?.hasEnded === false && shell.run(script, words, env, hasStdin);
      this.#waiting = undefined;
      return command || start(this.#container, ["sh", "-c", script, "sh", ...words], hasStdin, env);
    };
    return runCommand(launch, argv, options, meters);
  }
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
  env: ExecOptions["env"] = {},
  user = `${UID}:${UID}`,
): Promise<Command> {
  const execution = await container.exec({
    Cmd: [...argv],
    Env: assignments(env),
    User: user,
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
