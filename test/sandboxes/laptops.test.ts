/** The machines that people have: their Docker engines, macOS's sandbox, and what `doctor` tells them. */

import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chmodSync, symlinkSync } from "node:fs";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { buffer } from "node:stream/consumers";
import Docker from "dockerode";
import { describe, expect, onTestFinished, test } from "vitest";
import which from "which";
import { prepareSandboxes } from "../../shared/sandbox/choose.ts";
import {
  bwrapInstallFix,
  dockerFix,
  installFix,
  namespaceObstacle,
} from "../../shared/sandbox/fixes.ts";
import { seatbeltSandboxes, whyNoSeatbelt } from "../../shared/sandbox/seatbelt.ts";
import { seatbeltArguments } from "../../shared/sandbox/seatbelt-profile.ts";
import { selfCheck } from "../../shared/sandbox/self-check.ts";
import { findToolchains } from "../../shared/sandbox/toolchains.ts";
import { suite } from "../support/components.ts";
import { folder, pawl, project } from "../support/project.ts";

const checksOf = async (env) => {
  const { json } = await pawl(folder(), ["doctor", "--json"], env);
  return Object.fromEntries(json.checks.map((check) => [check.name, check]));
};

/** A Docker context, in a configuration of its own, for the engine at `socket`. */
function contextFor(socket) {
  const env = {
    ...process.env,
    DOCKER_CONFIG: folder(),
    DOCKER_HOST: undefined,
    DOCKER_CONTEXT: undefined,
  };
  const docker = (...args) => execFileSync("docker", ["context", ...args], { env, stdio: "pipe" });
  docker("create", "laptop", "--docker", `host=unix://${socket}`);
  docker("use", "laptop");
  return env;
}

/** The real engine, behind a socket that gives it another's `info` and refuses some of its limits. */
async function engineWith(info, refused) {
  const socketPath = await new Docker().modem.getSocketPath();
  const created = [];
  const server = createServer(async (incoming, response) => {
    const { url: path, method, headers } = incoming;
    const body = await buffer(incoming);
    if (path.startsWith("/info")) {
      response.setHeader("content-type", "application/json");
      return response.end(JSON.stringify({ ...(await new Docker().info()), ...info }));
    }
    if (path.startsWith("/containers/create")) {
      const limits = JSON.parse(body).HostConfig;
      created.push(limits);
      const key = Object.keys(refused).find((name) => limits[name]);
      if (key) return response.writeHead(400).end(JSON.stringify({ message: refused[key] }));
    }
    request({ socketPath, path, method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    ).end(body);
  }).listen(join(folder(), "docker.sock"));
  // A command's input needs the connection itself.
  server.on("upgrade", ({ url, method, rawHeaders }, client, head) => {
    const lines = rawHeaders.flatMap((name, at) =>
      at % 2 ? [] : `${name}: ${rawHeaders[at + 1]}`,
    );
    const engine = connect(socketPath);
    engine.write([`${method} ${url} HTTP/1.1`, ...lines, "", ""].join("\r\n"));
    engine.write(head);
    pipeline(client, engine, client, () => {});
  });
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return { created, env: contextFor(server.address()) };
}

suite("Docker's engines", ["docker", "compose"], () => {
  test("the current context is the one that is used, unless DOCKER_HOST is set", async () => {
    const socket = join(folder(), ".colima/docker.sock");
    const env = contextFor(socket);
    expect((await checksOf(env)).docker).toMatchObject({
      ok: false,
      detail: expect.stringContaining(socket),
      fix: "colima start",
    });
    const DOCKER_HOST = `unix://${await new Docker().modem.getSocketPath()}`;
    expect((await checksOf({ ...env, DOCKER_HOST })).docker.ok).toBe(true);
  });

  const CpusetCpus = "Requested CPUs are not available";
  test.each([
    [
      "has no cgroups",
      { CPUSet: false, MemoryLimit: false, PidsLimit: false },
      { CpusetCpus, Memory: "no memory limit", PidsLimit: "no pids limit" },
      0,
    ],
    ["is in a virtual machine", { KernelVersion: "6.10-linuxkit" }, { CpusetCpus }, 0],
    ["refuses the cpusets that it claims to have", {}, { CpusetCpus }, 1],
  ])("a timed problem is launched on one that %s", async (_, info, refused, refusals) => {
    const { created, env } = await engineWith(info, refused);
    const entrypoints = { correctness: "sh -c 'echo it ran; false'", benchmark: "true" };
    const dir = project({ problem: { entrypoints, score: { source: "clock" } } });
    const { stderr } = await pawl(dir, ["validate", "problem", "--sandbox", "docker"], env);
    expect(stderr).toContain("the correctness check failed\nit ran");
    expect(stderr.includes("cannot limit memory")).toBe("Memory" in refused);
    expect(created.filter((limits) => limits.CpusetCpus)).toHaveLength(refusals);
    expect(created.at(-1).Memory > 0).toBe(!("Memory" in refused));
  });
});

describe("macOS's sandbox", () => {
  /** A stand-in for sandbox-exec, which confines nothing. `$rules` are its arguments before the command. */
  function sandboxExec(script = "") {
    const skip = 'while [ "$1" = -p ] || [ "$1" = -D ]; do rules="$rules $2"; shift 2; done';
    const program = join(
      folder({ program: `#!/bin/sh\n${skip}\n${script}\nexec "$@"` }),
      "program",
    );
    chmodSync(program, 0o755);
    return program;
  }

  test("is not used if it lets a command out", async () => {
    expect((await whyNoSeatbelt(sandboxExec())).cause).toBe(
      "macOS's sandbox failed its self-check: a command could read a file outside it, " +
        "write a file outside it, signal a process outside it, reach a port outside it",
    );
  });

  test("is not used if it refuses its rules", async () => {
    const { cause } = await whyNoSeatbelt(sandboxExec("echo unbound variable >&2; exit 65"));
    expect(cause).toContain("it cannot run a command (unbound variable)");
  });

  suite("its self-check", ["bwrap"], () => {
    test("is passed by a sandbox that does confine", async () => {
      const needs = { programs: [process.execPath], concealed: [] };
      expect(await selfCheck(await prepareSandboxes("bwrap", randomUUID(), needs))).toBeUndefined();
    });
  });

  test("opens one port, the tunnel's, and only to a command that has a tunnel", async () => {
    const program = sandboxExec('echo "$rules" >&2');
    const sandboxes = seatbeltSandboxes(randomUUID(), await findToolchains([]), [], program);
    await using sandbox = await sandboxes.open({
      attemptId: "t1.1",
      files: new Map(),
      memoryMb: 0,
    });
    const options = { timeoutMs: 60_000, signal: new AbortController().signal };
    const argv = ["sh", "-c", 'printf %s "$PAWL_GATEWAY"'];
    const addresses = ({ stderr }) => [...stderr.matchAll(/ ip "(.*?)"/g)].map(([, at]) => at);
    expect(addresses(await sandbox.exec(argv, options))).toEqual([]);
    const ran = await sandbox.exec(argv, { ...options, tunnel: () => {} });
    expect(addresses(ran)).toEqual(Array(2).fill(`localhost:${new URL(ran.stdout).port}`));
  });

  test("takes paths as parameters, and leaves a concealed folder out of one that it shows", () => {
    const odd = '/Users/a") (allow default) ("';
    const [, rules, ...parameters] = seatbeltArguments({
      readable: [{ path: "/usr/share", concealed: ["/usr/share/problem"] }],
      writable: [odd],
      network: "none",
    });
    expect(parameters.filter((word) => word !== "-D")).toEqual([
      "PATH_0=/usr/share",
      "PATH_1=/usr/share/problem",
      `PATH_2=${odd}`,
    ]);
    expect(rules).toContain(
      '(require-all (subpath (param "PATH_0")) (require-not (subpath (param "PATH_1"))))',
    );
    expect(rules).not.toContain("allow default");
    for (const rule of rules.split("\n"))
      expect(rule.split("(").length).toBe(rule.split(")").length);
  });
});

describe("doctor's fixes", () => {
  const machine = (systems, { paths = [], settings = {}, ...rest } = {}) => ({
    systems,
    has: (path) => paths.includes(path),
    sysctl: (name) => settings[name] ?? "",
    ...rest,
  });
  const noble = machine(["ubuntu", "debian"], {
    settings: { "kernel.apparmor_restrict_unprivileged_userns": "1" },
    paths: ["/run/systemd/system", "/usr/bin/dockerd"],
  });
  const APPARMOR =
    "sudo apt-get update && sudo apt-get install -y bubblewrap apparmor-profiles && " +
    "sudo install -m 644 /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/bwrap-userns-restrict && " +
    "sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict";
  const system = { address: "unix:///var/run/docker.sock" };
  const noNamespaces = machine(["arch"], { settings: { "user.max_user_namespaces": "0" } });

  test.each([
    [namespaceObstacle(noble, "/usr/bin/bwrap").fix, APPARMOR],
    [bwrapInstallFix(noble), APPARMOR],
    [bwrapInstallFix(machine(["rocky", "rhel", "fedora"])), "sudo dnf install -y bubblewrap"],
    [
      namespaceObstacle(noNamespaces, "/usr/bin/bwrap").fix,
      "echo user.max_user_namespaces=15000 | sudo tee /etc/sysctl.d/60-user-namespaces.conf && sudo sysctl --system",
    ],
    [installFix(machine(["darwin"]), "git"), "xcode-select --install"],
    [installFix(machine(["alpine"], { isRoot: true }), "git"), "apk add git"],
    [dockerFix(noble, system), "sudo systemctl start docker"],
    [
      dockerFix(noble, { ...system, isDenied: true }),
      'sudo usermod -aG docker "$USER" && newgrp docker',
    ],
    [
      dockerFix(noble, { address: "unix:///run/user/1000/docker.sock" }),
      "systemctl --user start docker",
    ],
    [dockerFix(noble, { address: "tcp://old:2375" }), "unset DOCKER_HOST"],
    [
      dockerFix(machine(["darwin"], { paths: ["/Applications/Docker.app"] }), system),
      "open -a Docker",
    ],
  ])("case %#", (fix, expected) => expect(fix).toBe(expected));

  test("are printed for what this machine lacks", async () => {
    const PATH = folder();
    symlinkSync(which.sync("python3"), join(PATH, "python3"));
    const env = { PATH, DOCKER_HOST: `unix://${PATH}/absent.sock` };
    const { stdout, code } = await pawl(folder(), ["doctor"], env);
    expect(code).toBe(1);
    expect(stdout).toMatch(/FAIL git .*\n +Fix: .* git\n/);
    expect(stdout).toMatch(/no {3}bwrap .*\n +Fix: .* bubblewrap/);
    expect(stdout).toMatch(/no {3}docker .*absent\.sock.*\n +Fix: unset DOCKER_HOST\n/);
  });
});
