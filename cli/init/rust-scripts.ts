/** Scripts that build a Rust project's benchmark, and keep its tests out of a candidate's reach. */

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

export const CARGO_BUILD = "pawl_cargo_build.sh";
export const CARGO_BUILD_SCRIPT = `# Keeps the one program of this kind that cargo makes, so that the compiler is not timed.
kind=$1
shift
made=$("$@" --message-format=json-render-diagnostics) || exit
program=$(printf '%s\\n' "$made" | grep -F "\\"kind\\":[\\"$kind\\"]" |
  sed -n 's/.*"executable":"\\([^"]*\\)".*/\\1/p')
if [ ! -f "$program" ]; then
  echo "cargo made no $kind, or several. Name one, with --$kind NAME."
  exit 1
fi
mv "$program" pawl-timed && rm -rf target
`;
