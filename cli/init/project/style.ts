/** The formatter and the linter that a project has chosen for itself. */
import { quote } from "shlex";
import { readPackage } from "./node.ts";
import type { Project } from "./project.ts";
import { inTurn } from "./tooling.ts";

export interface Style {
  format?: string | undefined;
  lint?: string | undefined;
}

const languages: [RegExp, (project: Project, candidate: string[]) => Style][] = [
  [/\.py$/, python],
  [/\.[cm]?[jt]sx?$/, node],
  [/\.rs$/, ({ hasProgram }) => ({ format: when(hasProgram("cargo-fmt"), "cargo fmt") })],
  [
    /\.go$/,
    ({ hasProgram }) => ({ format: when(hasProgram("gofmt"), "gofmt -w ."), lint: "go vet ./..." }),
  ],
  [/\.(c|cc|cpp|cxx|h|hpp)$/, native],
];

export function findStyle(project: Project, candidate: string[]): Style {
  const own = languages.flatMap(([pattern, find]) => {
    const paths = candidate.filter((path) => pattern.test(path));
    return paths.length > 0 ? [find(project, paths)] : [];
  });
  return {
    format: inTurn(...own.map(({ format }) => format)),
    lint: inTurn(...own.map(({ lint }) => lint)),
  };
}

function when(isUsed: boolean, command: string): string | undefined {
  return isUsed ? command : undefined;
}

function python({ paths, read, hasProgram }: Project): Style {
  const settings = ["pyproject.toml", ".pre-commit-config.yaml", "setup.cfg", "tox.ini"]
    .map(read)
    .join("\n");
  const tool = (name: string, args: string): string =>
    `${hasProgram(name) ? "" : "python3 -m "}${name} ${args}`;
  const hasRuff =
    /\[tool\.ruff|ruff-pre-commit/.test(settings) ||
    paths.some((path) => /^\.?ruff\.toml$/.test(path));
  const hasFlake8 = paths.includes(".flake8") || settings.includes("[flake8]");
  return {
    format:
      when(/\[tool\.black|psf\/black/.test(settings), tool("black", "-q .")) ??
      when(hasRuff, tool("ruff", "format .")),
    lint: when(hasRuff, tool("ruff", "check --no-fix .")) ?? when(hasFlake8, tool("flake8", ".")),
  };
}

function node(project: Project): Style {
  const { scripts = {}, devDependencies = {} } = readPackage(project);
  const script = (name: string): string | undefined =>
    when(Object.hasOwn(scripts, name), `npm run -s ${name}`);
  return {
    format:
      when(
        "prettier" in devDependencies,
        "node_modules/.bin/prettier --write --log-level=warn .",
      ) ??
      when("@biomejs/biome" in devDependencies, "node_modules/.bin/biome format --write .") ??
      script("format"),
    lint: script("lint"),
  };
}

function native({ paths }: Project, candidate: string[]): Style {
  return {
    format: when(
      paths.includes(".clang-format"),
      `clang-format -i ${candidate.map(quote).join(" ")}`,
    ),
  };
}
