/** The demo's baseline under 200 other names, really timed while every core is kept busy in bursts. */
import { execFile } from "node:child_process";
import { mkdtempDisposableSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { Worker } from "node:worker_threads";

const EDITS = 200;
const root = join(import.meta.dirname, "..");

const LOAD = `const pause = new Int32Array(new SharedArrayBuffer(4));
for (;;) {
  for (const until = Date.now() + Math.random() * 400; Date.now() < until; );
  Atomics.wait(pause, 0, 0, Math.random() * 400);
}`;

export async function renames(): Promise<void> {
  using scratch = mkdtempDisposableSync(join(tmpdir(), "pawl-bench-"));
  const problem = join(root, "examples/problems/prefix-sums");
  const baseline = readFileSync(join(problem, "solution.py"), "utf8");
  const script = Array.from({ length: EDITS }, (_, index) =>
    baseline.replaceAll("end", `end_${index}`),
  );
  const coders = [{ adapter: "scripted", script: "script.json" }];
  writeFileSync(join(scratch.path, "script.json"), JSON.stringify(script));
  writeFileSync(
    join(scratch.path, "run.yaml"),
    JSON.stringify({ problem, coders, policies: { max_iterations: EDITS } }),
  );

  const load = Array.from(
    { length: availableParallelism() },
    () => new Worker(LOAD, { eval: true }),
  );
  try {
    const args = [join(root, "cli/main.ts"), "run", "run.yaml", "--json"];
    const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: scratch.path });
    const { champion_changes: crowns, candidates, launches } = JSON.parse(stdout);
    console.log(
      `rename-only edits on a busy machine: ${crowns} crowns in ${candidates}, ${launches} launches`,
    );
  } finally {
    await Promise.all(load.map((worker) => worker.terminate()));
  }
}
