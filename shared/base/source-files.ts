/** Which files are plainly a project's source, going by their names. */
import { matcher } from "./files.ts";

const CODE =
  /\.(py[xi]?|pxd|[cm]?[jt]sx?|vue|svelte|rs|go|c|cc|cpp|cxx|h|hh|hpp|hxx|inl|cuh?|cl|hip|metal|s|asm|f|f9[05]|java|kts?|scala|clj|cs|fs|rb|php|pl|pm|r|jl|m|mm|ml|mli|hs|exs?|erl|dart|nim|zig|swift|lua|lean|(ba|z)?sh|proto|cmake|mk)$/i;

const BUILD_FILE =
  /(^|\/)((GNUm|[Mm])akefile|CMakeLists\.txt|Dockerfile|justfile|Cargo\.(toml|lock)|go\.(mod|sum)|package(-lock)?\.json|tsconfig\.json|pyproject\.toml|setup\.cfg|pytest\.ini|tox\.ini|requirements[\w.-]*\.txt|py\.typed|\.git(ignore|attributes))$/;

export function isCode(path: string): boolean {
  return CODE.test(path);
}

/** Code, or a file that says how to build it. Settings, data and notes are neither. */
export function isSource(path: string): boolean {
  return CODE.test(path) || BUILD_FILE.test(path);
}

/** Tests, benchmarks and the files that say how they are run. */
export const isHarness = matcher([
  "**/{test,tests,spec,__tests__,testdata,bench,benches,benchmark,benchmarks,jmh}",
  "**/{test,tests,bench,benchmark,conftest}.*",
  "**/{test,bench,benchmark}{_,-}*",
  "**/*{_,.,-}{test,tests,unittest,spec,bench,benchmark}.*",
  "**/{Makefile,Cargo.toml,package.json,pyproject.toml,go.mod,pom.xml,*.gradle*,*.config.*}",
]);
