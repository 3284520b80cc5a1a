/** `audit` and `resume` on long ledgers. The floor only parses and hashes each line of the mirror. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runPaths } from "../../shared/ledger/directory.ts";
import { inProcessQueue } from "../../shared/queue/in-process.ts";
import { KEY, serveVendor } from "../vendor/vendor.ts";
import { installed, plainEnv, readPeakMemory } from "./losing-run.ts";
import { driveStubbed } from "./stubbed.ts";

const FLOOR = `const { hash } = require("node:crypto");
readline.createInterface(fs.createReadStream(process.argv[1])).on("line", (line) => [hash("sha256", line), JSON.parse(line)])`;

/** Runs a command until `done` resolves, or else to its end, which must be a success. */
async function watch(
  [program = "", ...args]: string[],
  done?: Promise<void>,
): Promise<{ ms: number; megabytes: number }> {
  const startMs = performance.now();
  const child = spawn(program, args, {
    env: { ...plainEnv, MOCK_KEY: KEY },
    stdio: "ignore",
  });
  let megabytes = 0;
  using _sampling = setInterval(() => {
    megabytes = (child.exitCode === null && readPeakMemory(child)) || megabytes;
  }, 50);
  const exited = once(child, "exit");
  await Promise.race([exited, done ?? exited]);
  const ms = performance.now() - startMs;
  if (child.exitCode !== (done === undefined ? 0 : null))
    throw new Error(`${args} gave ${child.exitCode}`);
  child.kill("SIGKILL");
  await exited;
  return { ms, megabytes };
}

export async function ledger(): Promise<void> {
  const main = installed();
  const rows: [string, object][] = [];
  for (const events of [100_000, 1_000_000]) {
    using scratch = mkdtempDisposableSync(join(tmpdir(), "pawl-ledger-"));
    const called = Promise.withResolvers<void>();
    using vendor = await serveVendor(() => new Promise(() => called.resolve()));
    await using queue = inProcessQueue();
    const { dir } = await driveStubbed(scratch.path, queue, { events, vendorUrl: vendor.url });
    const floor = await watch([process.execPath, "--eval", FLOOR, runPaths(dir).mirror]);
    const audit = await watch([main, "audit", dir]);
    const resume = await watch([main, "resume", dir], called.promise);
    for (const [name, { ms, megabytes }] of Object.entries({ floor, audit, resume })) {
      const [seconds, ratio] = [(ms / 1000).toFixed(1), (ms / floor.ms).toFixed(1)];
      rows.push([`${name}, ${events} events`, { seconds, ratio, MB: Math.round(megabytes) }]);
    }
  }
  console.table(Object.fromEntries(rows));
}
