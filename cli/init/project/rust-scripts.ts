/** Scripts that build a Rust project's benchmark, and keep its tests out of a candidate's reach. */
import { limits } from "../../../shared/base/limits.ts";
import { TIMED } from "./tooling.ts";

export const INLINE_TESTS = "pawl_inline_tests.sh";
export const INLINE_TESTS_SCRIPT = `# Rust keeps unit tests in the files that coders change. The set-up saves them from the
# baseline, and each candidate must still have them, unchanged.
mode=$1
shift
tests() {
  awk '/^#\\[cfg\\(test\\)\\]/ { on = 1 } on { print } /^(}|[a-z].*;$)/ { on = 0 }' "$@"
}
if [ "$mode" = save ]; then
  tests "$@" > pawl_inline_tests.txt
elif [ "$(tests "$@")" != "$(cat pawl_inline_tests.txt)" ]; then
  echo "The #[cfg(test)] items have changed. Leave them exactly as they were."
  exit 1
fi
`;

export const CARGO_TEST = "pawl_cargo_test.sh";
export const CARGO_TEST_SCRIPT = `# cargo passes a test program that exits 0 half-way. Here, each one that starts must finish.
output=$("$@")
status=$?
printf '%s\\n' "$output"
[ "$status" = 0 ] || exit "$status"
count() { printf '%s\\n' "$output" | grep -c "$1"; }
if [ "$(count '^running [0-9]* test')" != "$(count '^test result: ok')" ]; then
  echo "A test program exited before its tests had finished."
  exit 1
fi
`;

export const CARGO_VENDOR = "pawl_cargo_vendor.sh";
export const CARGO_VENDOR_SCRIPT = `# Fetches the crates, since later commands have no network.
mkdir -p .cargo
source=$(cargo vendor --respect-source-config) || exit
# A set-up only adds files, so settings that exist are copied to the name that cargo prefers.
if [ -f .cargo/config.toml ]; then
  printf '%s\\n%s\\n' "$(cat .cargo/config.toml)" "$source" > .cargo/config
else
  printf '%s\\n' "$source" > .cargo/config.toml
fi
# Crates for other systems are most of the download, and cargo reads only their manifests.
find vendor/windows* vendor/winapi* vendor/web-sys* -type f \\
  ! -name Cargo.toml ! -name .cargo-checksum.json ! -name lib.rs ! -name build.rs -delete 2>/dev/null
true
`;

export const CARGO_CACHE = "pawl_cargo_cache.sh";
export const CARGO_CACHE_SCRIPT = `# Compiles the dependencies once, or every check and build would. The programs are dropped: each
# candidate links its own.
cargo test --no-run --workspace
"$@"
rm -f ${TIMED} ${TIMED}.*
find "$CARGO_TARGET_DIR"/*/deps "$CARGO_TARGET_DIR"/*/examples -type f -perm -u+x ! -name '*.so' ! -name '*.dylib' -delete 2>/dev/null
# A set-up's output has a limit, and the tests' cache is the one that is quicker to make again.
for cache in "$CARGO_TARGET_DIR/debug" "$CARGO_TARGET_DIR"; do
  [ "$(du -sml . | cut -f1)" -lt ${limits.setup.bytes / 2 ** 20} ] || rm -rf "$cache"
done
`;

export const CARGO_BUILD = "pawl_cargo_build.sh";
export const CARGO_BUILD_SCRIPT = `# Keeps the programs of this kind that cargo makes as ${TIMED}, so that the compiler is not timed.
kind=$1
shift
# The project's own code gets line numbers, for the profiler.
made=$("$@" --message-format=json-render-diagnostics \\
  --config profile.release.debug=1 --config 'profile.release.package."*".debug=0') || exit
programs=$(printf '%s\\n' "$made" | grep -F "\\"kind\\":[\\"$kind\\"]" |
  sed -n 's/.*"executable":"\\([^"]*\\)".*/\\1/p')
count=$(printf '%s' "$programs" | grep -c .)
rm -f ${TIMED} ${TIMED}.*
if [ "$count" = 1 ]; then
  cp "$programs" ${TIMED}
elif [ "$count" -gt 1 ] && [ "$kind" = bench ]; then
  printf '%s\\n' "$programs" | while read -r program; do cp "$program" "${TIMED}.\${program##*/}"; done
  printf '#!/bin/sh\\nfor each in "$0".*; do "$each" "$@" || exit; done\\n' > ${TIMED}
  chmod +x ${TIMED}
else
  echo "cargo made no $kind, or several. Name one, with --$kind NAME."
  exit 1
fi
`;
