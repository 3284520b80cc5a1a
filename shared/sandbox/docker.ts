/** Docker: one container for each sandbox, sharing no path with the host but data. */
import { PassThrough, type Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import Docker from "dockerode";
import { hasCode, messageOf } from "../errors.ts";
import {
  assignments,
  envOf,
  foundBy,
  labelsOf,
  runThenSweep,
  SWEEP,
  UID,
  wasSwept,
} from "./container.ts";
import { checkData, explainMissingData } from "./docker-data.ts";
import { defaultImage, prepareImage, statusOf } from "./docker-image.ts";
import {
  type Ending,
  type ExecOptions,
  type FoundSandbox,
  mountPoint,
  type Sandbox,
  type Sandboxes,
  type SandboxSpec,
  WORKSPACE,
  withDataLinks,
} from "./sandbox.ts";
import { type Command, runCommand } from "./supervise.ts";
import { fromTar, toTar } from "./tar.ts";

const SWEEP_MS = 5_000;

/** Why Docker cannot be used here, or undefined if it can. */
export async function whyNoDocker(): Promise<string | undefined> {
  try {
    await new Docker({ timeout: 5_000 }).ping();
    return undefined;
  } catch (error) {
    const fix = hasCode(error, "EACCES")
      ? "give this user access to its socket"
      : "start one, or set DOCKER_HOST";
    return `no Docker engine answers (${messageOf(error)}): ${fix}`;
  }
}

/** `say` tells of an image that is being built or pulled, which happens on first need. */
export function dockerSandboxes(owner: string, say: (line: string) => void = () => {}): Sandboxes {
  const docker = new Docker();
  const checkedData = new Set<string>();
  const remove = async (id: string): Promise<void> => {
    const container = docker.getContainer(id);
    try {
      await container.remove({ force: true, v: true }).catch(async (error: unknown) => {
        // 409: the engine is already removing it.
        if (statusOf(error) !== 409) throw error;
        await container.wait({ condition: "removed" });
      });
    } catch (error) {
      if (statusOf(error) !== 404) throw error;
    }
  };
  const list = async (): Promise<FoundSandbox[]> => {
    const filters = { label: [`pawl.owner=${owner}`] };
    const containers = await docker.listContainers({ all: true, filters });
    return containers.map(({ Id, Labels }) => foundBy(Id, Labels));
  };
  return {
    name: "docker",
    defaultImage,
    guarantees: {
      hidesHostFiles: true,
      hidesHostProcesses: true,
      blocksNetwork: true,
      limitsMemory: true,
      limitsProcesses: true,
      endsDetachedChildren: true,
    },
    list,
    async remove(id) {
      if ((await list()).some((found) => found.id === id)) await remove(id);
    },
    async open(spec): Promise<Sandbox> {
      const create = (): Promise<Docker.Container> =>
        docker.createContainer(containerOptions(owner, spec));
      const container = await create()
        .catch(async (error: unknown) => {
          if (statusOf(error) !== 404) throw error;
          await prepareImage(spec.image ?? defaultImage, say, spec);
          return create();
        })
        .catch((error: unknown) => {
          throw explainMissingData(error, spec.mounts);
        });
      const sandbox: Sandbox = {
        workspace: WORKSPACE,
        exec: (argv, options) =>
          runCommand(
            (words, hasStdin) => start(container, words, hasStdin, options),
            argv,
            options,
          ),
        async write(files) {
          await container.putArchive(await toTar(files, WORKSPACE.slice(1), UID), { path: "/" });
        },
        read: async (keep, limit) =>
          fromTar((await container.getArchive({ path: WORKSPACE })) as Readable, keep, limit),
        [Symbol.asyncDispose]: () => remove(container.id),
      };
      try {
        await sandbox.write(withDataLinks(spec, mountPoint));
        await container.start();
        await checkData(container, spec.mounts, checkedData);
      } catch (error) {
        await remove(container.id);
        throw error;
      }
      return sandbox;
    },
  };
}

export function containerOptions(owner: string, spec: SandboxSpec): Docker.ContainerCreateOptions {
  const memoryBytes = spec.memoryMb * 2 ** 20;
  return {
    Image: spec.image ?? defaultImage,
    Entrypoint: ["sleep"],
    Cmd: [String(Math.ceil(spec.lifetimeMs / 1000))],
    // Commands run as UID, so their sweep spares this.
    User: "0",
    Env: assignments(envOf(spec)),
    Labels: labelsOf(owner, spec),
    Healthcheck: { Test: ["NONE"] },
    NetworkDisabled: !spec.hasNetwork,
    HostConfig: {
      AutoRemove: true,
      Init: true,
      NetworkMode: spec.hasNetwork ? "host" : "none",
      CpusetCpus: spec.cores?.join(","),
      Mounts: spec.mounts?.map(({ source }, index) => ({
        Type: "bind",
        Source: source,
        Target: mountPoint(index),
        ReadOnly: true,
      })),
      DeviceRequests: spec.devices?.length
        ? [
            {
              Driver: "nvidia",
              DeviceIDs: spec.devices.map(({ uuid }) => uuid),
              Capabilities: [["gpu"]],
            },
          ]
        : undefined,
      CapDrop: ["ALL"],
      SecurityOpt: ["no-new-privileges"],
      Memory: memoryBytes,
      MemorySwap: memoryBytes,
      PidsLimit: spec.processCount,
      LogConfig: { Type: "none", Config: {} },
    },
  };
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
    .then(() => exitCodeOf(execution, container));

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

async function exitCodeOf(execution: Docker.Exec, container: Docker.Container): Promise<number> {
  let state = await execution.inspect();
  while (state.Running || state.ExitCode === null)
    state = await sleep(10).then(() => execution.inspect());
  // A command that died with its container says nothing about the candidate: `top` throws then.
  if (state.ExitCode !== 0) await container.top();
  if (state.Pid === 0) throw new Error("the Docker engine could not start the command");
  return state.ExitCode;
}
