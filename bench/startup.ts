/** The time of the shortest commands, as a ratio to a bare Node start. The package is built first. */
import { execFileSync } from "node:child_process";
import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { median } from "../kinds/optimize/statistics/evidence.ts";
import { installed, plainEnv } from "./speed/losing-run.ts";

const ROUNDS = 21;
const root = join(import.meta.dirname, "..");

export async function startup(): Promise<void> {
  using scratch = mkdtempDisposableSync(join(tmpdir(), "pawl-startup-"));
  const run = (program = "", ...args: string[]): string =>
    execFileSync(program, args, { cwd: scratch.path, env: plainEnv, stdio: "pipe" }).toString();
  const mains = { checkout: join(root, "pawl"), package: installed() };
  const { run_id: runId } = JSON.parse(
    run(mains.checkout, "run", join(root, "examples/offline.yaml"), "--json"),
  );
  const commands: [string, string[]][] = [
    ["bare Node", [process.execPath, "--eval", ""]],
    ...Object.entries(mains).flatMap(([name, main]): [string, string[]][] => [
      [`${name}: --help`, [main, "--help"]],
      [`${name}: status`, [main, "status", runId]],
    ]),
  ];
  // They take turns, so that a drift in the machine's speed falls on all alike.
  const rounds = Array.from({ length: ROUNDS }, () =>
    commands.map(([, args]) => {
      const startMs = performance.now();
      run(...args);
      return performance.now() - startMs;
    }),
  );
  const medians = commands.map((_, index) => median(rounds.map((round) => round[index] ?? 0)));
  const rows = commands.map(([name], index) => {
    const ms = medians[index] ?? 0;
    return [name, { ms: Math.round(ms), ratio: Number((ms / (medians[0] ?? 1)).toFixed(1)) }];
  });
  console.table(Object.fromEntries(rows));
}
