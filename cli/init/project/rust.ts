import { CACHE_FOLDER } from "../../../kinds/optimize/schemas/problem.ts";
import type { Project } from "./project.ts";
import { CARGO_VENDOR, CARGO_VENDOR_SCRIPT } from "./rust-scripts.ts";
import { type Benchmark, NOTHING, SELF_TIMED, type Tooling } from "./tooling.ts";

export function rust(project: Project): Tooling {
  const { paths, read } = project;
  const manifest = read("Cargo.toml");
  if (!manifest) return NOTHING;
  const manifests = paths.filter((path) => /(^|\/)Cargo\.toml$/.test(path)).map(read);
  const needsCrates =
    /^\[.*dependencies\]\s*(#.*\s*)*[\w"]|^\[.*dependencies\./m.test(manifests.join("\n")) &&
    !paths.some((path) => path.startsWith("vendor/"));
  const benches = paths.flatMap((path) => {
    const [, name] = /^(?:.*\/)?benches\/([\w-]+)(?:\/main)?\.rs$/.exec(path) ?? [];
    const isInReach = path.startsWith("benches/") || manifest.includes("[workspace]");
    return name && isInReach ? [{ name, source: read(path) }] : [];
  });
  // This lets a stable compiler build `#[bench]` in those crates alone, and so not in the candidate.
  const unstable = benches.filter(({ source }) => source.includes("feature(test)"));
  const crates = unstable.map(({ name }) => name.replaceAll("-", "_")).join(",");
  return {
    check: manifest.includes("[workspace]") ? "cargo test --workspace" : "cargo test",
    benchmarks: [...groupBenches(benches, manifest), ...findPrograms(project)],
    setup: needsCrates ? `sh ${CARGO_VENDOR}` : undefined,
    files: needsCrates ? { [CARGO_VENDOR]: CARGO_VENDOR_SCRIPT } : {},
    env: crates ? { RUSTC_BOOTSTRAP: crates } : undefined,
  };
}

/** Small and quick to copy, since each launch gets the cache that the set-up has filled. */
export const CARGO_ENV = {
  CARGO_TARGET_DIR: `$PWD/${CACHE_FOLDER}/cargo`,
  CARGO_INCREMENTAL: "0",
  CARGO_PROFILE_DEV_DEBUG: "0",
};

/** All of one framework's benchmarks are run together, and each of the others stands alone. */
function groupBenches(benches: { name: string; source: string }[], manifest: string): Benchmark[] {
  const groups = Map.groupBy(
    benches,
    ({ name, source }) => /\bcriterion\b|#\[bench\]/.exec(source)?.[0] ?? name,
  );
  return [...groups.values()].map((group) => {
    const features = manifest
      .split(/^\[\[/m)
      .filter((table) => group.some(({ name }) => table.includes(`name = "${name}"`)))
      .flatMap(
        (table) => /^required-features *= *\[(.*)\]/m.exec(table)?.[1]?.match(/[\w/-]+/g) ?? [],
      );
    const words = [
      manifest.includes("[workspace]") ? "cargo bench --workspace" : "cargo bench",
      ...group.map(({ name }) => `--bench ${name}`),
      ...[...new Set(features)].map((feature) => `--features ${feature}`),
    ];
    return {
      command: words.join(" "),
      isSelfTimed: group.some(({ source }) => SELF_TIMED.test(source)),
    };
  });
}

function findPrograms({ paths, read }: Project): Benchmark[] {
  return paths.flatMap((path) => {
    const [, folder, name] =
      /^(examples|src\/bin)\/([\w-]*(?:bench|perf)[\w-]*)\.rs$/.exec(path) ?? [];
    if (!name) return [];
    const command = `cargo run --release ${folder === "examples" ? "--example" : "--bin"} ${name}`;
    return [{ command, isSelfTimed: SELF_TIMED.test(read(path)) }];
  });
}
