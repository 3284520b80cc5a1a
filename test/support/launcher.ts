/** A launcher that starts nothing, for testing one step of a gate. */

/** A launcher whose launches exit with these codes in turn, and then with 0. */
export function launcherExiting(codes, stdoutOf = () => "") {
  const left = [...codes];
  return {
    files: async () => new Map(),
    async launch({ files }) {
      const code = left.shift() ?? 0;
      const stdout = code === 0 ? stdoutOf(files) : "port in use";
      return { ending: { kind: "exited", code }, stdout, stderr: "" };
    },
  };
}
