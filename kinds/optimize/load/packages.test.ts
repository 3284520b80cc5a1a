import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { textFile } from "../../../shared/base/files.ts";
import { isWorthKeeping } from "../../../shared/sandbox/install-python.ts";
import { folder } from "../../../test/support/project.ts";
import { planPackages } from "./packages.ts";
import { loadProblem } from "./problem.ts";

const filesOf = (texts) =>
  new Map(Object.entries(texts).map(([path, text]) => [path, textFile(text)]));

const plan = (texts, commands = "python3 check.py", candidate = ["a.py"]) =>
  planPackages(filesOf(texts), candidate, commands);

const installs = (...args) => plan(...args)?.python.installs.map((words) => words.join(" "));

function repository(files) {
  const dir = folder(files);
  const git = (...args) => execFileSync("git", args, { cwd: dir });
  git("init", "-q");
  git("add", ".");
  git("-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-qm", "Start");
  return dir;
}

describe("what is installed", () => {
  test.each([
    ["nothing, if nothing is declared", {}, undefined],
    ["nothing for a pyproject.toml that does not parse", { "pyproject.toml": "[" }, undefined],
    [
      "the test extra and the extras that it names, and never the project from an index",
      {
        "pyproject.toml": `[build-system]
[project]
name = "My_Lib"
dependencies = ["attrs>=23"]
optional-dependencies = { tests = ["trio", "my-lib[fast]"], fast = ["numpy"], dev = ["ruff"] }`,
      },
      ["attrs>=23", "trio", "numpy", "-e ./[tests,fast]"],
    ],
    [
      "dependency groups, with those that they include, even in a circle",
      {
        "pyproject.toml": `[dependency-groups]
test = ["trio", { include-group = "cover" }]
cover = ["coverage", { include-group = "test" }]
docs = ["sphinx"]`,
      },
      ["trio", "coverage"],
    ],
    [
      "the developers' list, where none is named for tests",
      { "pyproject.toml": '[dependency-groups]\ndev = ["trio"]\ndocs = ["sphinx"]' },
      ["trio"],
    ],
    [
      "requirements files",
      Object.fromEntries(
        "requirements requirements-docs requirements_dev requirements/test docs/requirements tests/requirements"
          .split(" ")
          .map((name) => [`${name}.txt`, ""]),
      ),
      ["-r requirements.txt", "-r requirements/test.txt", "-r tests/requirements.txt"],
    ],
    [
      "setup.py",
      { "setup.py": "setup(tests_require=['a[b]>1', \"c\"], extras_require={'testing': ['d']})" },
      ["a[b]>1", "c", "-e ./[testing]"],
    ],
    [
      "setup.cfg, and tox's list where there is no other",
      {
        "setup.cfg": "[options]\ninstall_requires = a\n[options.extras_require]\ndocs =\n  b",
        "tox.ini":
          "[testenv]\ndeps =\n  trio\n  py38: old\n  -r{toxinidir}/ci.txt\n[testenv:x]\ndeps = y",
      },
      ["trio", "-r ci.txt", "-e ./"],
    ],
    [
      "Poetry's tables",
      {
        "pyproject.toml": `[build-system]
[tool.poetry]
package-mode = false
dependencies = { python = "^3.9", a = "^1.2", b = "^0.3.1", c = { version = "1", optional = true } }
group.test.dependencies = { d = { version = "~2.1.4", extras = ["x"] }, e = "*", f = "3.0" }`,
      },
      ["a>=1.2,==1.*", "b>=0.3.1,==0.3.*", "d[x]>=2.1.4,==2.1.*", "e", "f==3.0"],
    ],
    [
      "a workspace's member and a git source, whose names on an index might be a stranger's",
      {
        "pyproject.toml": `project.dependencies = ["our_core", "fork"]
tool.uv.sources = { our-core = { workspace = true }, fork = { git = "https://example.com/f", tag = "v1" } }`,
        "libs/core/pyproject.toml": 'project.name = "our-core"',
      },
      ["-e ./libs/core", "fork @ git+https://example.com/f@v1"],
    ],
  ])("%s", (_, files, expected) => expect(installs(files)).toEqual(expected));

  test("pytest, for a check that runs it", () => {
    expect(installs({}, "python3 -m pytest -q")).toEqual(["pytest"]);
    expect(installs({ Makefile: "test:\n\tpytest" }, "make test")).toEqual(["pytest"]);
  });

  test("the project that holds the candidate, in a repository of several", () => {
    const files = { "api/setup.py": "setup()", "web/setup.py": "setup()" };
    expect(installs(files, "", ["api/app/a.py"])).toEqual(["-e ./api"]);
  });

  test("the versions in a lock file", () => {
    const locked = (name, version, source = 'registry = "r"') =>
      `[[package]]\nname = "${name}"\nversion = "${version}"\nsource = { ${source} }\n`;
    const lock =
      locked("a", 1) + locked("b", 1) + locked("b", 2) + locked("own", 1, 'editable = "."');
    expect(plan({ "uv.lock": lock }, "pytest").python.pins).toEqual(["a==1"]);
  });

  test("another image, where the default lacks the language or its version", () => {
    const needing = (range) =>
      plan({ "pyproject.toml": `project.requires-python = "${range}"` }, "pytest");
    expect(needing("<3.15,>=3.13").image).toBe("python:3.13-bookworm");
    expect(needing(">=3.9,<3.15").image).toBeUndefined();
    expect(plan({}, "cargo test", ["src/lib.rs"])).toEqual({ image: "rust:1-bookworm" });
    expect(plan({ "requirements.txt": "a" }, "npm test", ["a.js"])).toBeUndefined();
  });

  test("again when a declaration changes, and not when other code does", () => {
    const files = { "requirements.txt": "a", "a.py": "1" };
    expect(plan({ ...files, "a.py": "2" })).toEqual(plan(files));
    expect(plan({ ...files, "requirements.txt": "b" })).not.toEqual(plan(files));
  });

  test("for a repository, unless it names an image or declines", () => {
    const isInstalled = (keys) =>
      loadProblem(
        repository({
          "problem.yaml": { entrypoints: { correctness: "true", benchmark: "true" }, ...keys },
          "requirements.txt": "a",
          "a.py": "",
        }),
      ).problem.sandbox.packages !== undefined;
    const cases = [{}, { install: false }, { image: "mine" }, { image: "mine", install: true }];
    expect(cases.map(isInstalled)).toEqual([true, false, false, true]);
  });

  test("the image keeps no compiled copy of a candidate", () => {
    const files = filesOf({ ".gitignore": "*.so\n_version.py", "p/a.py": "", "p/b.c": "" });
    const made = [
      "p/_version.py",
      "p/a.cpython-311.so",
      "p/b.cpython-311.so",
      "p.egg-info/x",
      "p/a.py",
    ];
    const kept = (keepsCompiled) => made.filter(isWorthKeeping(files, { keepsCompiled }));
    expect(kept(true)).toEqual(["p/_version.py", "p/b.cpython-311.so"]);
    expect(kept(false)).toEqual(["p/_version.py"]);
    expect(plan({}, "pytest", ["p/b.c"]).python.keepsCompiled).toBe(false);
  });
});
