/** The rules that macOS's `sandbox-exec` holds a command to. Whatever they do not name is denied. */

export interface Access {
  /** Each folder may be read, but for the folders within it that are `concealed`. */
  readable: { path: string; concealed: string[] }[];
  /** The sandbox's own folders. */
  writable: string[];
  /** A number is the one loopback port that the command may serve and reach: its tunnel's. */
  network: "none" | "all" | number;
}

/** Neither the keychain nor anything that starts a program outside the sandbox is among these. */
const SERVICES = [
  "com.apple.bsd.dirhelper",
  "com.apple.logd",
  "com.apple.system.logger",
  "com.apple.system.notification_center",
  "com.apple.system.opendirectoryd.libinfo",
];

const NETWORK_SERVICES = [
  "com.apple.SystemConfiguration.DNSConfiguration",
  "com.apple.SystemConfiguration.configd",
  "com.apple.trustd.agent",
];

/** `kern.procargs2` is not among these, since it would show Pawl's environment and so its keys. */
const SYSCTL_PREFIXES = [
  ...["hw.", "machdep.", "vm.loadavg", "sysctl.proc_", "security.mac.lockdown_mode_state"],
  ...["argmax", "bootargs", "boottime", "hostname", "max", "ngroups", "os", "secure_kernel"]
    .concat("sysv.", "tcsm_", "usrstack", "version")
    .map((name) => `kern.${name}`),
];

/** The arguments for `sandbox-exec`. Paths are parameters, so that none can be read as a rule. */
export function seatbeltArguments({ readable, writable, network }: Access): string[] {
  const paths: string[] = [];
  const under = (path: string): string => `(subpath (param "PATH_${paths.push(path) - 1}"))`;
  const each = (filter: string, names: string[]): string =>
    names.map((name) => `(${filter} "${name}")`).join(" ");
  const shown = readable.map(({ path, concealed }) =>
    concealed.length === 0
      ? under(path)
      : `(require-all ${under(path)} ${concealed.map((inner) => `(require-not ${under(inner)})`).join(" ")})`,
  );
  const own = writable.map(under);
  const rules = [
    "(version 1)",
    "(deny default)",
    // The default does not cover this operation.
    "(deny process-info*)",
    "(allow process-fork process-exec)",
    "(allow process-info* signal (target same-sandbox))",
    `(allow sysctl-read ${each("sysctl-name-prefix", SYSCTL_PREFIXES)})`,
    '(allow sysctl-write (sysctl-name "kern.tcsm_enable"))',
    `(allow mach-lookup ${each("global-name", SERVICES)})`,
    "(allow ipc-posix-sem ipc-posix-shm)",
    // Resolving a path looks at every folder and link on the way. This shows no file's content.
    "(allow file-read-metadata)",
    `(allow file-read* ${each("literal", ["/", "/dev/random", "/dev/urandom"])} ${shown.join(" ")})`,
    `(allow file-read* file-write* ${own.join(" ")})`,
    `(allow file-read* file-write-data file-ioctl (subpath "/dev/fd") ${each("literal", ["/dev/null", "/dev/zero", "/dev/dtracehelper"])})`,
    "(allow system-socket (socket-domain AF_UNIX))",
    ...own.map((folder) => `(allow network-bind network-inbound (local unix-socket ${folder}))`),
    ...own.map((folder) => `(allow network-outbound (remote unix-socket ${folder}))`),
  ];
  if (typeof network === "number") {
    rules.push(
      `(allow network-bind network-inbound (local ip "localhost:${network}"))`,
      `(allow network-outbound (remote ip "localhost:${network}"))`,
    );
  } else if (network === "all") {
    rules.push(
      "(allow system-socket)",
      '(allow network-bind network-inbound (local ip "*:*"))',
      '(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))',
      `(allow mach-lookup ${each("global-name", NETWORK_SERVICES)})`,
    );
  }
  return [
    "-p",
    rules.join("\n"),
    ...paths.flatMap((path, index) => ["-D", `PATH_${index}=${path}`]),
  ];
}
