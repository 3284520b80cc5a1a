import { posix } from "node:path";
import { CACHE_FOLDER } from "../../../kinds/optimize/schemas/problem.ts";
import type { Project } from "./project.ts";
import { NOTHING, PLAIN_NAME, type Tooling } from "./tooling.ts";

export const GO_ENV = { GOCACHE: `$PWD/${CACHE_FOLDER}/go`, GOENV: `$PWD/${CACHE_FOLDER}/go.env` };

export const GO_CACHE = "pawl_go_cache.sh";
export const GO_CACHE_SCRIPT = `# A sandbox has no build cache, so Go would compile its own library for every check and build.
# perf finds no lines in the debug format of Go 1.25 and later. An older Go refuses this setting.
go env -w GOEXPERIMENT=nodwarf5 2>/dev/null
go test -run=NONE ./...
[ "$(du -sm "$GOCACHE" | cut -f1)" -lt 250 ] || rm -rf "$GOCACHE"
`;

export function go({ paths, read }: Project, candidate: string[]): Tooling {
  if (!paths.includes("go.mod")) return NOTHING;
  const otherModules = paths.filter((path) => path.endsWith("/go.mod")).map(posix.dirname);
  const tests = paths
    .filter((path) => path.endsWith("_test.go") && PLAIN_NAME.test(path))
    .filter((path) => !otherModules.some((folder) => path.startsWith(`${folder}/`)));
  const timed = new Set(
    tests.filter((path) => /^func Benchmark/m.test(read(path))).map(posix.dirname),
  );
  const own = timed.intersection(new Set(candidate.map(posix.dirname)));
  const packages = [...(own.size > 0 ? own : timed)].map((name) =>
    name === "." ? name : `./${name}`,
  );
  const needsModules = /^require\b/m.test(read("go.mod")) && !paths.includes("vendor/modules.txt");
  const command = `go test -run=NONE -bench=. ${packages.join(" ")}`;
  return {
    check: tests.length > 0 ? "go test ./..." : undefined,
    benchmarks: packages.length > 0 ? [{ command, isSelfTimed: true }] : [],
    setup: needsModules ? "go mod vendor" : undefined,
  };
}
