import { CACHE_FOLDER } from "../../../kinds/optimize/schemas/problem.ts";
import type { Project } from "./project.ts";
import { type Benchmark, CHORE, findScripts, SELF_TIMED, type Tooling } from "./tooling.ts";

interface Package {
  scripts?: Record<string, unknown>;
  dependencies?: object;
  devDependencies?: object;
  workspaces?: unknown;
  packageManager?: unknown;
}

const TOOLS = `${CACHE_FOLDER}/node`;

export function readPackage({ read }: Project): Package {
  try {
    return JSON.parse(read("package.json")) ?? {};
  } catch {
    return {};
  }
}

export function node(project: Project): Tooling {
  const manifest = readPackage(project);
  const lines = new Map(
    Object.entries(manifest.scripts ?? {}).map(([name, line]) => [name, String(line)]),
  );
  const test = lines.get("test");
  const hasFiles = project.paths.some((path) => /(^test\/.*|\.test)\.[cm]?js$/.test(path));
  const fallback = hasFiles ? "node --test" : undefined;
  return {
    check: test && !test.includes("no test specified") ? "npm test" : fallback,
    benchmarks: findBenchmarks(project, lines),
    build: lines.has("build") ? "npm run build" : undefined,
    ...planInstall(project, manifest),
  };
}

function findBenchmarks(project: Project, lines: Map<string, string>): Benchmark[] {
  const files = findScripts(project, /\.[cm]?js$/, "node");
  const named = [...lines].filter(
    ([name, line]) =>
      /^(test:)?(bench|perf)[\w:-]*$/.test(name) &&
      !CHORE.test(name) &&
      !/^(cd \S+ && )?(npm|pnpm|yarn) (i|install|ci)\b[^&;]*$/.test(line),
  );
  const plain = named.filter(([name]) => !name.includes(":"));
  const declared = (plain.length > 0 ? plain : named).map(([name, line]) => ({
    // npm's own start-up would be timed too.
    command: /^node [\w ./=-]+$/.test(line) ? line : `npm run -s ${name}`,
    isSelfTimed:
      SELF_TIMED.test(line) ||
      files.some(({ command, isSelfTimed }) => isSelfTimed && command.startsWith(line)),
  }));
  if (declared.length > 0) return declared;
  const hasVitest = project.paths.some(
    (path) =>
      /\.bench(mark)?\.[cm]?[jt]sx?$/.test(path) && /["']vitest["']/.test(project.read(path)),
  );
  return hasVitest ? [{ command: "node_modules/.bin/vitest bench", isSelfTimed: true }] : files;
}

/** pnpm and Yarn are fetched at the version that the project names, since scripts may start them too. */
function planInstall({ paths }: Project, manifest: Package): Pick<Tooling, "setup" | "env"> {
  const { dependencies, devDependencies, workspaces, packageManager } = manifest;
  const [, named, version] = /^(pnpm|yarn)@([\d.]+)/.exec(String(packageManager)) ?? [];
  const has = (name: string): boolean => paths.includes(name);
  const isEmpty = Object.keys({ ...dependencies, ...devDependencies }).length === 0;
  if (isEmpty && !workspaces && !has("pnpm-workspace.yaml")) return {};
  const fetch = (name: string): string =>
    `npm install --prefix ${TOOLS} --no-audit --no-fund ${name}@${version ?? "latest"}`;
  const PATH = `$PWD/${TOOLS}/node_modules/.bin:$PATH`;
  if (named === "pnpm" || has("pnpm-lock.yaml") || has("pnpm-workspace.yaml")) {
    const setup = `${fetch("pnpm")} && pnpm install --store-dir "$TMPDIR/pnpm"`;
    // It would otherwise try to install again before each script, with no network.
    return { setup, env: { PATH, pnpm_config_verify_deps_before_run: "false" } };
  }
  if (named === "yarn" || (has("yarn.lock") && !has("package-lock.json"))) {
    const isClassic = !version || version.startsWith("1.");
    const setup = `${fetch(isClassic ? "yarn" : "@yarnpkg/cli-dist")} && yarn install`;
    return { setup, env: { PATH, YARN_NODE_LINKER: "node-modules" } };
  }
  const install = has("package-lock.json") ? "ci" : "install --no-package-lock";
  return { setup: `npm ${install} --no-audit --no-fund` };
}
