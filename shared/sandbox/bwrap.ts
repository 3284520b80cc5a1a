/** bubblewrap: fresh namespaces that show the host's toolchains, read-only, and little else. */
import { execFile } from "node:child_process";
import { existsSync, globSync, lstatSync, readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { promisify } from "node:util";
import which from "which";
import { messageOf } from "../errors.ts";
import { localSandboxes } from "./local.ts";
import { canMark } from "./process-tree.ts";
import { mountPoint, type Sandboxes, type SandboxSpec, WORKSPACE } from "./sandbox.ts";
import { isWithin, systemFolders, type Toolchains } from "./toolchains.ts";

const isolation = ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"];

/** The rest of /etc may hold secrets. */
const systemSettings =
  "/etc/{alternatives,ld.so.*,passwd,group,nsswitch.conf,hosts,localtime,os-release,fonts,ssl/openssl.cnf,java*,python*,perl,R}";

const networkSettings = "/etc/{resolv.conf,ssl/certs,ssl/cert.pem,pki/tls/certs,pki/ca-trust}";

/** Why bubblewrap cannot be used here, or undefined if it can. */
export async function whyNoBwrap(): Promise<string | undefined> {
  if (!which.sync("bwrap", { nothrow: true })) return "bwrap is not on PATH: install bubblewrap";
  if (!canMark) return "prlimit or timeout is not on PATH: install util-linux and coreutils";
  try {
    const view = ["--ro-bind", "/", "/", "--proc", "/proc"];
    await promisify(execFile)("bwrap", [...isolation, ...view, "true"], { timeout: 10_000 });
    return undefined;
  } catch (error) {
    return `bwrap cannot start a sandbox here (${messageOf(error).trim().split("\n").at(-1)})`;
  }
}

/** `concealed` folders stay out of sight even when they lie inside a system folder such as /opt. */
export function bwrapSandboxes(
  owner: string,
  toolchains: Toolchains,
  concealed: readonly string[],
): Sandboxes {
  const bwrap = which.sync("bwrap");
  const prlimit = which.sync("prlimit");
  const view = viewOfHost(toolchains, [homedir(), ...concealed]);
  return localSandboxes(owner, {
    name: "bwrap",
    guarantees: {
      hidesHostFiles: true,
      hidesHostProcesses: true,
      blocksNetwork: true,
      // For each process, not for the tree: there is no cgroup to be had without privileges.
      limitsMemory: true,
      // The kernel does not hold root to a process limit.
      limitsProcesses: process.getuid?.() !== 0,
      endsDetachedChildren: true,
    },
    wrap: (argv, place, spec) =>
      [
        [bwrap, ...isolation, "--proc", "/proc", "--dev", "/dev", "--bind", place.scratch, "/tmp"],
        view,
        deviceView(spec.devices ?? []),
        spec.hasNetwork ? ["--share-net", ...globSync(networkSettings).flatMap(readOnly)] : [],
        (spec.mounts ?? []).flatMap(({ source }, index) => [
          "--ro-bind",
          source,
          mountPoint(index),
        ]),
        ["--bind", place.workspace, WORKSPACE, "--chdir", WORKSPACE, "--remount-ro", "/"],
        [prlimit, `--nproc=${spec.processCount}`, "--core=0"],
        spec.memoryMb > 0 ? [`--data=${spec.memoryMb * 2 ** 20}`] : [],
        ["--", ...argv],
      ].flat(),
    env: () => ({ ...toolchains.env, HOME: "/tmp", TMPDIR: "/tmp" }),
  });
}

function viewOfHost(toolchains: Toolchains, concealed: readonly string[]): string[] {
  const system = systemFolders.filter((path) => existsSync(path));
  const masks = concealed
    .filter((path) => existsSync(path))
    .map((path) => realpathSync(path))
    .filter((path) => system.some((folder) => path !== folder && isWithin(folder, path)));
  const isShown = (path: string): boolean =>
    system.some((folder) => isWithin(folder, path)) && !masks.some((mask) => isWithin(mask, path));
  return [
    ...system.map((path) =>
      lstatSync(path).isSymbolicLink() ? ["--symlink", readlinkSync(path), path] : readOnly(path),
    ),
    ...[...globSync(systemSettings), "/sys/devices/system/cpu"].map(readOnly),
    ...masks.map((path) => ["--tmpfs", path]),
    ...toolchains.paths.filter((path) => !isShown(path)).map(readOnly),
    ...toolchains.links
      .filter(({ path }) => !isShown(path))
      .map((l) => ["--symlink", l.to, l.path]),
  ].flat();
}

/** The driver's control nodes and its part of /sys, and then only these devices' own nodes. */
function deviceView(devices: NonNullable<SandboxSpec["devices"]>): string[] {
  if (devices.length === 0) return [];
  const nodes = [
    "/dev/nvidiactl",
    "/dev/nvidia-uvm",
    "/dev/nvidia-uvm-tools",
    ...devices.flatMap(({ node }) => node ?? []),
  ];
  return [
    ...nodes.flatMap((node) => ["--dev-bind-try", node, node]),
    ...["/sys/bus/pci", "/sys/devices", "/sys/module"].flatMap(readOnly),
  ];
}

function readOnly(path: string): string[] {
  return ["--ro-bind-try", path, path];
}
