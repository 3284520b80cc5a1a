/** The command that fixes what a machine lacks, for that machine's own system. */
import { existsSync, readFileSync } from "node:fs";

export interface Obstacle {
  cause: string;
  /** A command line, to be pasted as it is. Absent where no command would do. */
  fix?: string | undefined;
}

export interface Machine {
  /** `darwin`, or the ID and ID_LIKE of /etc/os-release, most specific first. */
  systems: string[];
  isRoot: boolean;
  isContainer: boolean;
  /** Whether a path exists. */
  has(path: string): boolean;
  /** A kernel setting, or "" if this kernel has none of that name. */
  sysctl(name: string): string;
}

export type Package = "git" | "python3" | "bubblewrap" | "util-linux coreutils" | "docker";

/** Each system's install command, and the packages that it has under another name. */
const MANAGERS: Record<string, { install: string } & Partial<Record<Package, string>>> = {
  debian: { install: "sudo apt-get update && sudo apt-get install -y", docker: "docker.io" },
  fedora: { install: "sudo dnf install -y", docker: "moby-engine" },
  arch: { install: "sudo pacman -S --needed", python3: "python" },
  suse: { install: "sudo zypper install -y" },
  alpine: { install: "sudo apk add" },
};

export function readMachine(): Machine {
  const textOf = (path: string): string => (existsSync(path) ? readFileSync(path, "utf8") : "");
  const release = textOf("/etc/os-release");
  const systems = ["ID", "ID_LIKE"].flatMap(
    (key) => new RegExp(`^${key}=["']?([^"'\\n]+)`, "m").exec(release)?.[1]?.split(" ") ?? [],
  );
  return {
    systems: process.platform === "darwin" ? ["darwin"] : systems,
    isRoot: process.getuid?.() === 0,
    isContainer: ["/.dockerenv", "/run/.containerenv"].some((path) => existsSync(path)),
    has: existsSync,
    sysctl: (name) => textOf(`/proc/sys/${name.replaceAll(".", "/")}`).trim(),
  };
}

export function describeObstacle({ cause, fix }: Obstacle): string {
  return fix ? `${cause}\nFix: ${fix}` : cause;
}

export function installFix(machine: Machine, name: Package): string | undefined {
  if (machine.systems.includes("darwin"))
    return name === "docker"
      ? "brew install colima docker && colima start"
      : "xcode-select --install";
  const [manager] = machine.systems.flatMap((system) => MANAGERS[system] ?? []);
  return manager && asUser(machine, `${manager.install} ${manager[name] ?? name}`);
}

/** Why an installed bubblewrap may not make its namespaces, where the machine shows why. */
export function namespaceObstacle(machine: Machine, bwrap: string): Obstacle | undefined {
  if (machine.isContainer)
    return { cause: "a container may not make the namespaces that bubblewrap needs" };
  if (machine.sysctl("kernel.apparmor_restrict_unprivileged_userns") === "1") {
    // Ubuntu's own profile lifts the restriction for /usr/bin/bwrap, and for nothing that it starts.
    const profile = "bwrap-userns-restrict";
    const installed = `/etc/apparmor.d/${profile}`;
    const steps = [
      "sudo apt-get update && sudo apt-get install -y bubblewrap apparmor-profiles",
      ...(machine.has(installed)
        ? []
        : [`sudo install -m 644 /usr/share/apparmor/extra-profiles/${profile} ${installed}`]),
      `sudo apparmor_parser -r ${installed}`,
      ...(bwrap === "/usr/bin/bwrap" ? [] : ['export PATH="/usr/bin:$PATH"']),
    ];
    const cause = "AppArmor keeps bubblewrap from making user namespaces";
    return { cause, fix: asUser(machine, steps.join(" && ")) };
  }
  const wanted = { "kernel.unprivileged_userns_clone": 1, "user.max_user_namespaces": 15_000 };
  const setting = Object.entries(wanted).find(([name]) => machine.sysctl(name) === "0");
  if (!setting) return undefined;
  const save = `echo ${setting.join("=")} | sudo tee /etc/sysctl.d/60-user-namespaces.conf`;
  const fix = asUser(machine, `${save} && sudo sysctl --system`);
  return { cause: "the kernel has user namespaces turned off, and bubblewrap needs them", fix };
}

/** On Ubuntu the package alone is not enough, and one command should be. */
export function bwrapInstallFix(machine: Machine): string | undefined {
  const install = installFix(machine, "bubblewrap");
  const blocked = namespaceObstacle(machine, "/usr/bin/bwrap")?.fix;
  if (!install || !blocked) return install;
  return blocked.includes("bubblewrap") ? blocked : `${install} && ${blocked}`;
}

export function dockerFix(
  machine: Machine,
  engine: { address: string; context?: string | undefined; isDenied: boolean },
): string | undefined {
  const { address, context, isDenied } = engine;
  const join = 'sudo usermod -aG docker "$USER" && newgrp docker';
  const isMac = machine.systems.includes("darwin");
  if (isDenied && !isMac) return join;
  if (address.includes("colima/")) return "colima start";
  if (address.includes(".orbstack/")) return "orb start";
  if (address.includes(".docker/desktop/")) return "systemctl --user start docker-desktop";
  if (/^unix:\/\/\/run\/user\/.*podman/.test(address))
    return "systemctl --user start podman.socket";
  if (address.startsWith("unix:///run/user/")) return "systemctl --user start docker";
  if (!/^unix:\/\/((\/var)?\/run|.*\/\.docker\/run)\/docker\.sock$/.test(address))
    return context ? "unset DOCKER_CONTEXT; docker context use default" : "unset DOCKER_HOST";
  if (isMac)
    return machine.has("/Applications/Docker.app")
      ? "open -a Docker"
      : installFix(machine, "docker");
  const start = asUser(
    machine,
    machine.has("/run/systemd/system")
      ? "sudo systemctl start docker"
      : "sudo service docker start",
  );
  if (["/usr/bin/dockerd", "/usr/sbin/dockerd"].some(machine.has)) return start;
  const install = installFix(machine, "docker");
  return install && [install, start, ...(machine.isRoot ? [] : [join])].join(" && ");
}

/** A rootless engine can limit only what systemd has handed to its user, which takes cgroup v2. */
export function cgroupFix(machine: Machine): string | undefined {
  if (!machine.has("/sys/fs/cgroup/cgroup.controllers")) return undefined;
  const folder = "/etc/systemd/system/user@.service.d";
  return [
    `sudo mkdir -p ${folder}`,
    `printf '[Service]\\nDelegate=cpu cpuset memory pids\\n' | sudo tee ${folder}/delegate.conf`,
    "sudo systemctl daemon-reload",
    "systemctl --user restart docker",
  ].join(" && ");
}

/** Root needs no sudo, and often has none. */
function asUser({ isRoot }: Machine, command: string): string {
  return isRoot ? command.replaceAll("sudo ", "") : command;
}
