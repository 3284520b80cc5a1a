import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { recognize } from "../../kinds/optimize/frameworks/index.ts";
import { fill } from "../../shared/base/template.ts";
import { parseCommand } from "../../shared/config/command.ts";
import { resolveModel } from "../../shared/config/models.ts";
import { UserConfig } from "../../shared/config/schemas/catalogue.ts";
import { Source } from "../../shared/config/source.ts";
import { node, python, rust } from "../../test/support/repositories.ts";
import { chooseCandidateFiles, findSourceFiles } from "./candidate.ts";
import { compiledFirst, toEntrypoint } from "./entrypoints.ts";
import { pickModels } from "./models.ts";
import { detect } from "./project/detect.ts";

const inMemory = (files) => ({
  name: "p",
  paths: Object.keys(files),
  read: (path) => files[path] ?? "",
  isShareable: () => true,
  hasPythonEnvironment: false,
  hasProgram: () => true,
});

describe("detection", () => {
  const found = (files) => {
    const project = inMemory(files);
    const { benchmarks, setup, build, check } = detect(project, findSourceFiles(project));
    const isRead = ({ command, isSelfTimed }) => !isSelfTimed || recognize(command, project);
    return { setup, build, check, time: benchmarks.filter(isRead).map((each) => each.command) };
  };

  test.each([
    [
      "pytest",
      {
        "a.py": "",
        "test_a.py": "def test_a(): ...",
        "benchmarks/run.py": "",
        "benchmarks/install_deps.py": "",
      },
      { check: "python3 -m pytest -q -x", time: ["python3 benchmarks/run.py"] },
    ],
    [
      "unittest",
      python,
      { check: "python3 -m unittest discover -s tests", time: ["python3 bench.py"] },
    ],
    [
      "npm",
      {
        "a.ts": "",
        "package-lock.json": "{}",
        "package.json": JSON.stringify({
          scripts: { test: "mocha", build: "tsc", perf: "tsx perf.ts" },
          devDependencies: { mocha: "1" },
        }),
      },
      {
        setup: "npm ci --no-audit --no-fund",
        build: "npm run build",
        check: "npm test",
        time: ["npm run -s perf"],
      },
    ],
    [
      "npm, whose install script is no benchmark",
      {
        "a.js": "",
        "package.json": JSON.stringify({
          scripts: {
            "bench:install": "x",
            "bench:deps": "npm install --prefix bench",
            "bench:run": "node go.js",
          },
        }),
      },
      { time: ["node go.js"] },
    ],
    [
      "pnpm, at the project's version",
      {
        "a.js": "",
        "pnpm-workspace.yaml": "",
        "package.json": '{"packageManager": "pnpm@9.1.0+sha1"}',
      },
      { setup: expect.stringMatching(/pnpm@9\.1\.0 && pnpm install/), time: [] },
    ],
    [
      "uv, with pytest-benchmark",
      { "a.py": "", "uv.lock": "", "test_a.py": "def test_a(benchmark): ..." },
      {
        setup: expect.stringContaining("uv sync --frozen"),
        check: "python3 -m pytest -q -x --benchmark-disable",
        time: ["python3 -m pytest -q test_a.py --benchmark-only"],
      },
    ],
    [
      "Poetry",
      { "a.py": "", "poetry.lock": "" },
      { setup: expect.stringContaining("poetry install"), time: [] },
    ],
    [
      "Gradle, with its JMH plugin",
      { "A.java": "", "src/jmh/B.java": "@Benchmark", "build.gradle": 'id "me.champeau.jmh"' },
      {
        setup: expect.any(String),
        build: expect.stringMatching(/--offline testClasses jmhJar$/),
        check: expect.stringMatching(/^gradle .*--offline test$/),
        time: ["java -jar build/libs/*-jmh.jar"],
      },
    ],
    [
      "Maven, with JMH under a profile",
      {
        "A.java": "",
        "src/test/B.java": "@Benchmark",
        "pom.xml": "<profile><id>a</id></profile><profile><id>speed</id>jmh-core</profile>",
      },
      {
        setup: expect.stringContaining("-Pspeed dependency:build-classpath"),
        build: "mvn -B -q -Pspeed -o test-compile",
        check: "mvn -B -q -o test",
        time: [expect.stringContaining("org.openjdk.jmh.Main")],
      },
    ],
    ["a broken package.json", { "a.js": "", "package.json": "{" }, { time: [] }],
    [
      "benchmark.js, which runs for a set time",
      { "a.js": "", "bench.js": "require('benchmark')" },
      { time: [] },
    ],
    ["cargo", rust, { check: "cargo test", time: ["cargo bench --bench speed"] }],
    [
      "criterion",
      {
        ...rust,
        "Cargo.toml": '[dev-dependencies]\ncriterion = "0.5"\n',
        "benches/speed.rs": "use criterion::Criterion;",
      },
      {
        setup: "sh pawl_cargo_vendor.sh",
        check: "cargo test",
        time: ["cargo bench --bench speed"],
      },
    ],
    [
      "go",
      { "go.mod": "module a", "x/a.go": "", "x/a_test.go": "func BenchmarkA(b *testing.B) {}" },
      { check: "go test ./...", time: ["go test -run=NONE -bench=. ./x"] },
    ],
    [
      "make",
      { "a.c": "", Makefile: "test := no\nall: a\ncheck: a\nbench: a\n" },
      { build: "make", check: "make check", time: ["make bench"] },
    ],
    [
      "make, with the benchmark compiled off the clock",
      { "a.c": "", Makefile: "bench: out/speed data\n\t@./out/speed 5\n\nclean:\n\trm out/*\n" },
      { build: "make && make out/speed data", time: ["./out/speed 5"] },
    ],
    ...[
      "\t./a\n\n# Then\n\t./b\n",
      "\t./a\nbench: CFLAGS += -O2\n",
      "\t./a $(N)\n",
      "\t./a\nexport N=5\n",
    ].map((recipe) => [
      `make, with the recipe ${JSON.stringify(recipe)} left whole`,
      { "a.c": "", Makefile: `bench: a\n${recipe}` },
      { build: "make", time: ["make bench"] },
    ]),
  ])("%s", (_, files, expected) => expect(found(files)).toEqual(expected));

  test("a folder gives its sources, less the tests and whatever a command starts", () => {
    const names = "a.py conftest.py a_test.py tests/b.py drive.py __main__.py data.json";
    const project = inMemory(Object.fromEntries(names.split(" ").map((n) => [`lib/${n}`, ""])));
    const commands = ["python3 -m lib", "cd . && python -u ./lib/drive.py lib/a.py"];
    expect(chooseCandidateFiles(project, ["lib/"], commands)).toEqual(["lib/a.py"]);
    expect(findSourceFiles(inMemory(node), ["npm run bench"])).toEqual(["sums.js"]);
  });

  test("compilers are kept off the clock", () => {
    expect(compiledFirst("cargo run --release --example b -- 5")).toEqual({
      compile: "sh pawl_cargo_build.sh example cargo build --release --example b",
      time: "./pawl-timed 5",
    });
    expect(compiledFirst("go test -run=NONE -bench=. ./x")).toEqual({
      compile: "go test -c -o ./x/pawl-timed ./x",
      time: "cd ./x && ./pawl-timed -test.run=NONE -test.bench=.",
    });
  });

  test.each([`echo '{a}' "b  c"`, `A=1 sh -c 'echo $A' && echo "it's {}" | cat`])(
    "%s means what it does at a shell",
    (line) => {
      const words = parseCommand(new Source("x", ""), [], toEntrypoint(line), ["python"]);
      const [program, ...args] = fill(words, {});
      expect(execFileSync(program, args)).toEqual(execFileSync("sh", ["-c", line]));
    },
  );

  test("models follow the user's picks, else the keys at hand, and each has a price", () => {
    const config = UserConfig.parse({});
    for (const vendor of "ANTHROPIC OPENAI GEMINI DEEPSEEK ZAI MINIMAX OPENROUTER".split(" ")) {
      const [name, ...others] = pickModels(
        config,
        ({ keyVariable }) => keyVariable === `${vendor}_API_KEY`,
      );
      expect(others).toEqual([]);
      expect(resolveModel(config, name)).toMatchObject({ keyVariable: `${vendor}_API_KEY` });
    }
    expect(pickModels(config, () => true)).toHaveLength(2);
    expect(pickModels({ ...config, default_models: ["a/b"] }, () => true)).toEqual(["a/b"]);
  });
});
