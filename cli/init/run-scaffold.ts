/** Runs a problem that exists only in memory, and takes in the ignored files that its baseline turns out to need. */

import { listed } from "../../shared/base/text.ts";
import type { LoadedRun } from "../../shared/config/loaded-run.ts";
import { BaselineError } from "../io/blame.ts";
import { isFitToTake } from "../io/ignored-files.ts";
import { say } from "../io/output.ts";

/** There is no file to point at when an entrypoint fails, so its flag is named. */
const FLAGS: Record<string, string> = {
  setup: "--setup",
  build: "--build",
  correctness: "--check",
  stages: "--check",
  benchmark: "--time",
};

/** How often a run is started again with ignored files that its baseline turned out to need. */
const MOST_RESTARTS = 4;

/** `load` gives the run, with the paths that `ignored` then holds. */
export async function runScaffold<T>(
  ignored: string[],
  load: () => LoadedRun,
  run: (loaded: LoadedRun) => Promise<T>,
): Promise<T> {
  const root = process.cwd();
  for (let restarts = 0; ; restarts++) {
    const loaded = load();
    for (const notice of loaded.notices) say(`note: ${notice}`);
    const places = Object.keys(loaded.places).map((name) => [name, FLAGS[name] ?? "--model"]);
    try {
      return await run({ ...loaded, problemDir: root, places: Object.fromEntries(places) });
    } catch (error) {
      const missed = error instanceof BaselineError ? error.missed : [];
      const more = missed.filter((path) => !ignored.includes(path) && isFitToTake(root, path));
      if (more.length === 0 || restarts === MOST_RESTARTS) throw error;
      say(
        `the baseline needs ${listed(more)}, which git ignores. Starting again with that, hidden from coders.`,
      );
      ignored.push(...more);
    }
  }
}
