import { expect, test } from "vitest";
import { withFlags } from "./framework.ts";
import { recognize } from "./index.ts";

const files = {
  "package.json": JSON.stringify({ scripts: { bench: "pnpm speed", speed: "vitest bench" } }),
  Makefile: "bench: speed\n\tgo test -bench . ./...\n\nplain:\n\t./a.out\n",
  "run.sh": "# Not hyperfine any more\npytest perf\n",
  "perf/test_a.py": "def test_a(tmp_path, benchmark): ...",
  "tests/test_b.py": "def test_b(): ...",
  "runner.py": "import pyperf\npyperf.Runner().bench_func('a', print)",
  "benches/a.rs": "use criterion::Criterion;",
  "benches/b.rs": "#[bench]",
  "benches/c.rs": "fn main() {}",
  "CMakeLists.txt": "target_link_libraries(speed PRIVATE lib benchmark::benchmark)",
};

test.each([
  ["npm run -s bench", "vitest"],
  ["make bench", "go"],
  ["make plain", undefined],
  ["sh run.sh", "pytest-benchmark"],
  ["pytest -q", "pytest-benchmark"],
  ["pytest tests/", undefined],
  ["pytest --benchmark-disable perf", undefined],
  ["python3 runner.py", "pyperf"],
  ["hyperfine 'pytest perf'", "hyperfine"],
  ["cargo bench --bench a", "criterion"],
  ["cargo bench --bench b", "libtest"],
  ["cargo bench --bench c", undefined],
  ["./build/speed", "google-benchmark"],
  ["java -jar target/benchmarks.jar", "jmh"],
  ["go test ./...", undefined],
  ["npx vitest run bench/speed.test.ts", undefined],
])("%s runs %s", (line, name) => {
  expect(recognize(line, { paths: Object.keys(files), read: (path) => files[path] ?? "" })).toBe(
    name,
  );
});

test.each([
  ["FLAGS='-C a; b' cargo +nightly bench", "FLAGS='-C a; b' cargo +nightly bench -- -x"],
  ["cd a && A=1 npm run bench -- one", "cd a && A=1 npm run bench -- one -x"],
  ["go test -bench 'A | B' | tee out.txt", "go test -bench 'A | B' -x | tee out.txt"],
  ["make bench", "make bench"],
])("a flag for the framework in %s", (line, expected) =>
  expect(withFlags(line, ["-x"])).toBe(expected),
);
