/** Finds the engine that the user's `docker` command talks to, and learns what it can enforce. */
import { existsSync, readFileSync } from "node:fs";
import { cpus, homedir, release } from "node:os";
import { join } from "node:path";
import Docker from "dockerode";
import { z } from "zod";
import { errorMessage, hasCode } from "../base/errors.ts";
import { sha256 } from "../base/files.ts";
import { dockerFix, type Obstacle, readMachine } from "./fixes.ts";

export interface Endpoint {
  /** The name of the Docker context, if one is in use. */
  context?: string | undefined;
  address: string;
  options: Docker.DockerOptions;
}

export interface Abilities {
  pinsCores: boolean;
  limitsMemory: boolean;
  limitsProcesses: boolean;
  /** Its containers run in a virtual machine, which knows this one as host.docker.internal. */
  isDesktop: boolean;
  isRootless: boolean;
}

const ANSWER_MS = 10_000;
const SYSTEM_SOCKET = "/var/run/docker.sock";

const Settings = z.object({ currentContext: z.string().optional() });
const Context = z.object({ Endpoints: z.object({ docker: z.object({ Host: z.string() }) }) });

const Info = z.object({
  NCPU: z.number(),
  KernelVersion: z.string(),
  OperatingSystem: z.string(),
  SecurityOptions: z.array(z.string()).nullish(),
  CPUSet: z.boolean().default(false),
  MemoryLimit: z.boolean().default(false),
  PidsLimit: z.boolean().default(false),
});

let endpoint: Promise<Endpoint> | undefined;

export async function connect(options: Docker.DockerOptions = {}): Promise<Docker> {
  return new Docker({ ...(await currentEndpoint()).options, ...options });
}

/** It is found once, so that a change of context during a run strands none of its containers. */
export function currentEndpoint(): Promise<Endpoint> {
  endpoint ??= findEndpoint();
  return endpoint;
}

/** dockerode reads DOCKER_HOST and its TLS variables itself, but knows nothing of contexts. */
async function findEndpoint(): Promise<Endpoint> {
  const { DOCKER_HOST, DOCKER_CONTEXT, DOCKER_CONFIG, XDG_RUNTIME_DIR } = process.env;
  if (DOCKER_HOST) return { address: DOCKER_HOST, options: {} };
  const home = DOCKER_CONFIG || join(homedir(), ".docker");
  const read = (path: string): unknown => JSON.parse(readFileSync(join(home, path), "utf8"));
  const settings = Settings.parse(existsSync(join(home, "config.json")) ? read("config.json") : {});
  const context = DOCKER_CONTEXT || settings.currentContext;
  if (context && context !== "default") {
    const id = sha256(context);
    const address = Context.parse(read(`contexts/meta/${id}/meta.json`)).Endpoints.docker.Host;
    return {
      context,
      address,
      options: connectionOptions(address, join(home, "contexts/tls", id, "docker")),
    };
  }
  const rootless = XDG_RUNTIME_DIR && join(XDG_RUNTIME_DIR, "docker.sock");
  return rootless && existsSync(rootless) && !existsSync(SYSTEM_SOCKET)
    ? { address: `unix://${rootless}`, options: { socketPath: rootless } }
    : { address: `unix://${SYSTEM_SOCKET}`, options: {} };
}

function connectionOptions(address: string, certificates: string): Docker.DockerOptions {
  if (address.startsWith("unix://")) return { socketPath: address.slice("unix://".length) };
  const { protocol, hostname: host, port, username } = new URL(address);
  if (protocol === "ssh:") {
    const sshOptions = { agent: process.env.SSH_AUTH_SOCK };
    return { protocol: "ssh", host, port: port || 22, username, sshOptions };
  }
  const [ca, cert, key] = ["ca.pem", "cert.pem", "key.pem"]
    .map((name) => join(certificates, name))
    .map((path) => (existsSync(path) ? readFileSync(path) : undefined));
  return { protocol: ca || cert ? "https" : "http", host, port, ca, cert, key };
}

/** What keeps Docker from being used here, or undefined if nothing does. */
export async function whyNoDocker(): Promise<Obstacle | undefined> {
  const found = await currentEndpoint().catch(errorMessage);
  if (typeof found === "string") {
    const cause = `the current Docker context cannot be read (${found})`;
    return { cause, fix: "unset DOCKER_CONTEXT; docker context use default" };
  }
  try {
    await (await connect({ timeout: ANSWER_MS })).ping();
    return undefined;
  } catch (error) {
    const isDenied = hasCode(error, "EACCES");
    const cause = isDenied
      ? `this user may not use the Docker engine at ${found.address}`
      : `no Docker engine answers at ${found.address} (${errorMessage(error)})`;
    return { cause, fix: dockerFix(readMachine(), { ...found, isDenied }) };
  }
}

/** Cores are chosen by this machine's numbers, which mean nothing in a virtual or a remote one. */
export async function detectAbilities(docker: Docker): Promise<Abilities> {
  const info = Info.parse(await docker.info());
  return {
    pinsCores: info.CPUSet && info.KernelVersion === release() && info.NCPU === cpus().length,
    limitsMemory: info.MemoryLimit,
    limitsProcesses: info.PidsLimit,
    isDesktop: info.OperatingSystem === "Docker Desktop",
    isRootless: info.SecurityOptions?.includes("name=rootless") ?? false,
  };
}

/** Variables that name a proxy or a mirror on this machine's loopback, as a container must name it. */
export function fromContainer(
  { isDesktop }: Pick<Abilities, "isDesktop">,
  env: Readonly<NodeJS.ProcessEnv>,
): Record<string, string> {
  const loopback = /(?<=\/\/([^\s/]+@)?)(localhost|127\.0\.0\.1)(?=[:/]|$)/g;
  return Object.fromEntries(
    Object.entries(env).map(([name, value = ""]) => [
      name,
      isDesktop ? value.replace(loopback, "host.docker.internal") : value,
    ]),
  );
}
