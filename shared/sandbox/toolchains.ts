/** Finds where the host's compilers and interpreters live, for sandboxes that use them. */
import { execFile } from "node:child_process";
import { existsSync, globSync, lstatSync, readFileSync, readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { promisify } from "node:util";
import which from "which";

export interface Toolchains {
  /** What must be readable for them to run: never a whole home or project folder. */
  paths: string[];
  /** Programs that are links from outside `paths`, as in ~/bin. */
  links: { path: string; to: string }[];
  /** Files among `paths` that must not be readable all the same. */
  withheld: string[];
  env: Record<string, string>;
}

/** A command may start any of these through a shell or a script, where Pawl cannot see it. */
const commonPrograms = [
  "python3 node cc c++ gcc clang make cmake cargo go java nvcc",
  "uv poetry ninja mvn gradle hyperfine perf",
].flatMap((names) => names.split(" "));
const prefixParts =
  "{bin,sbin,lib,lib64,libexec,include,share,conf,boot,jmods,release,targets,nvvm,Cellar,opt,*-linux-gnu,pyvenv.cfg,go.env,VERSION}";
const passedVariables = ["LANG", "LC_ALL", "TZ", "LD_LIBRARY_PATH", "JAVA_HOME", "CUDA_HOME"];

/** `programs` are those that the problem names, beside the common ones. Nothing else is taken from a `concealed` folder. */
export async function findToolchains(
  programs: readonly string[],
  concealed: readonly string[] = [],
): Promise<Toolchains> {
  const shimmed = await Promise.all(
    [...new Set(["python3", "node", "cargo", ...programs])].map(behindShim),
  );
  const inherited = (process.env.PATH ?? "").split(delimiter).filter((dir) => isAbsolute(dir));
  const PATH = [...shimmed.flat().map((program) => dirname(program)), ...inherited].join(delimiter);
  const found = [...new Set([...commonPrograms, ...programs])]
    .filter((name) => isAbsolute(name) || !name.includes("/"))
    .flatMap((name) => which.sync(name, { path: PATH, nothrow: true }) ?? [])
    .flatMap(hops)
    .filter((path) => !isWithin("/etc", path))
    .map((path) => ({ path, to: realpathSync(path) }));

  const userBase = process.env.PYTHONUSERBASE ?? (await pythonUserBase());
  const paths = new Set([
    ...found.flatMap(({ path, to }) => [...installation(path), ...installation(to)]),
    ...addOns(inherited, concealed),
    ...globSync("lib/python*", { cwd: userBase }).map((part) => join(userBase, part)),
  ]);
  const isShown = (path: string): boolean => [...paths].some((shown) => isWithin(shown, path));
  for (const { to } of found) if (!isShown(to)) paths.add(to);

  const passed = passedVariables.flatMap((name) => {
    const value = process.env[name];
    return value === undefined ? [] : [[name, value]];
  });
  return {
    paths: [...paths],
    withheld: [...paths].flatMap(editedActivation),
    links: [
      ...new Map(found.filter(({ path }) => !isShown(path)).map((l) => [l.path, l])).values(),
    ],
    env: { LANG: "C.UTF-8", ...Object.fromEntries(passed), PATH, PYTHONUSERBASE: userBase },
  };
}

/**
 * What is installed under /opt or /usr/local, and put where programs look for one another: a command
 * may start any of it. The rest of those folders is applications and their settings.
 */
function addOns(searched: string[], concealed: readonly string[]): string[] {
  const isAddOn = (path: string): boolean =>
    /^\/(opt|usr\/local|usr\/java)\/[^/]/.test(path) && existsSync(path);
  const masks = concealed.filter(isAddOn);
  const isShown = (path: string): boolean =>
    isAddOn(path) && !masks.some((mask) => isWithin(mask, path));
  const { JAVA_HOME, CUDA_HOME, LD_LIBRARY_PATH = "" } = process.env;
  const folders = [...searched, `${JAVA_HOME}/bin`, `${CUDA_HOME}/bin`].filter(isShown);
  const linked = globSync("/usr/local/bin/*")
    .filter((path) => existsSync(path))
    .map((path) => realpathSync(path))
    .filter((path) => isShown(path) && dirname(path) !== "/usr/local/bin");
  const libraries = globSync("/etc/ld.so.conf.d/*.conf")
    .filter((path) => existsSync(path))
    .flatMap((path) => readFileSync(path, "utf8").split("\n"))
    .concat(LD_LIBRARY_PATH.split(delimiter));
  return [
    ...folders.flatMap((folder) => [folder, ...installation(join(folder, "program"))]),
    ...linked.flatMap((program) => [program, ...installation(program)]),
    ...libraries.filter(isShown),
  ];
}

/** People add their own variables, passwords among them, to the scripts that activate a virtualenv. */
function editedActivation(folder: string): string[] {
  if (basename(folder) !== "bin" || !existsSync(join(folder, "../pyvenv.cfg"))) return [];
  const ownVariable =
    /^\s*(export|setenv|set -g?x) +(?!_?(VIRTUAL_ENV|OLD_|PATH\b|PS1\b|PYTHONHOME|TCL_|TK_|PKG_CONFIG))\w/m;
  return globSync("{,post}activate*", { cwd: folder })
    .map((name) => join(folder, name))
    .filter((path) => existsSync(path) && ownVariable.test(readFileSync(path, "utf8")));
}

/** Where `pip install --user` puts packages. On macOS that depends on how Python was built. */
async function pythonUserBase(): Promise<string> {
  const usual = join(homedir(), ".local");
  if (process.platform !== "darwin") return usual;
  const ask = ["-c", "import site; print(site.getuserbase())"];
  return promisify(execFile)("python3", ask, { cwd: "/", timeout: 10_000 }).then(
    ({ stdout }) => stdout.trim(),
    () => usual,
  );
}

/** Version managers put shims on PATH, so the program or its manager is asked where it really is. */
async function behindShim(name: string): Promise<string[]> {
  const path = which.sync(name, { nothrow: true });
  const [program, ...args] = (path && whereabouts(name, path)) || [];
  if (!program) return [];
  // A shim with nothing installed behind it matters only if the problem uses it, and fails then.
  const answer = await promisify(execFile)(program, args, { timeout: 10_000 }).catch(
    () => undefined,
  );
  return answer ? [answer.stdout.trim()] : [];
}

function whereabouts(name: string, path: string): string[] | undefined {
  const rustup = join(dirname(path), "rustup");
  if (name === "cargo" && existsSync(rustup)) return [rustup, "which", name];
  if (basename(dirname(path)) !== "shims") return undefined;
  if (name.startsWith("python")) return [path, "-S", "-c", "import sys; print(sys.executable)"];
  // ~/.rbenv/shims belongs to rbenv, and so on.
  return [basename(dirname(dirname(path))).replace(/^\./, ""), "which", name];
}

/** The parts of `<prefix>` that `<prefix>/bin/program` needs, unless the prefix is everyone's. */
function installation(program: string): string[] {
  // A program from npm needs the packages beside it.
  const [packages] = /^.*?\/node_modules(?=\/)/.exec(program) ?? [];
  if (packages) return [packages];
  const prefix = dirname(dirname(program));
  const isShared = isWithin(prefix, homedir()) || prefix === join(homedir(), ".local");
  if (basename(dirname(program)) !== "bin" || isShared) return [];
  const isGo = existsSync(join(prefix, "go.env"));
  const parts = globSync([prefixParts, ...(isGo ? ["{src,pkg}"] : [])], { cwd: prefix });
  // A virtualenv may hold a copy of its interpreter, and then no link leads to the standard library.
  const settings = parts.includes("pyvenv.cfg") ? readFileSync(join(prefix, "pyvenv.cfg")) : "";
  const [, home] = /^home *= *(\/.*)/m.exec(String(settings)) ?? [];
  const base = home && !isWithin(prefix, home) ? installation(join(home, "python")) : [];
  return [...parts.map((part) => join(prefix, part)), ...base];
}

/** A program and each link on the way to its file: a virtualenv's python takes several. */
function hops(path: string): string[] {
  if (!lstatSync(path).isSymbolicLink()) return [path];
  return [path, ...hops(resolve(realpathSync(dirname(path)), readlinkSync(path)))];
}

export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
}
