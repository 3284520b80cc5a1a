import { findGoogleBenchmarks } from "../../../kinds/optimize/frameworks/google-benchmark.ts";
import type { Project } from "./project.ts";
import { NOTHING, type Tooling } from "./tooling.ts";

const CMAKE = "pawl_cmake.sh";

function script(options: string[]): string {
  return `# The set-up builds everything, with a network. A candidate's build then redoes only its own part.
folder=pawl_build
build() {
  # CMake's files hold whole paths, so in a sandbox with another path it must start again.
  if ! grep -qsxF "CMAKE_HOME_DIRECTORY:INTERNAL=$PWD" $folder/CMakeCache.txt; then
    rm -rf $folder
    cmake -S . -B $folder -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS=-g1 -DCMAKE_CXX_FLAGS=-g1 \\
      -DFETCHCONTENT_UPDATES_DISCONNECTED=ON ${options.join(" ")} || return
  fi
  cmake --build $folder --parallel "$(getconf _NPROCESSORS_ONLN | awk '{ print ($1 > 4 ? 4 : $1) }')"
}
case $1 in
  # Only the second build records which headers each object was made from.
  setup) build && build ;;
  build) build ;;
  test) build && cd $folder && ctest --output-on-failure --no-tests=error ;;
  run) program=$(find $folder -type f -name "$2" -perm -u+x | head -n 1) && shift 2 && exec "$program" "$@" ;;
esac
`;
}

export function cmake(project: Project): Tooling {
  const { paths, read } = project;
  if (!paths.includes("CMakeLists.txt")) return NOTHING;
  const lists = paths
    .filter((path) => /(^|\/)CMakeLists\.txt$/.test(path))
    .map(read)
    .join("\n");
  const options = lists
    .matchAll(/^\s*option\s*\(\s*(\w+)/gim)
    .map(([, name = ""]) => name)
    .filter((name) =>
      /(^|(BUILD|ENABLE|WITH)_|^[a-z\d]+_)(TESTS?|TESTING|BENCH(MARKS?)?)$/i.test(name),
    )
    .filter((name) => !/(^|_)(DISABLE|NO|SKIP|SYSTEM)_/i.test(name));
  const google = findGoogleBenchmarks(project);
  const others = [...lists.matchAll(/add_executable\s*\(\s*([\w-]*(?:bench|perf)[\w-]*)/gi)];
  const programs = new Set([...google, ...others.map(([, name = ""]) => name)]);
  const hasTests = /\b(add_test|g?\w+_discover_tests)\s*\(/i.test(lists);
  return {
    check: hasTests ? `sh ${CMAKE} test` : undefined,
    benchmarks: [...programs].map((name) => ({
      command: `sh ${CMAKE} run ${name}`,
      isSelfTimed: google.includes(name),
    })),
    setup: `sh ${CMAKE} setup`,
    build: `sh ${CMAKE} build`,
    files: { [CMAKE]: script([...new Set(options)].map((name) => `-D${name}=ON`)) },
  };
}
