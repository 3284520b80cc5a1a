/** What files that no candidate touches add to each candidate, and to Pawl's memory. */
import { mean } from "../../kinds/optimize/statistics/evidence.ts";
import { sandboxNames } from "../../shared/sandbox/sandbox.ts";
import { turnTimesMs } from "./candidates.ts";
import { type Bulk, installed, runLosing } from "./losing-run.ts";

const TINY: Bulk = { fileCount: 0, bytesEach: 0 };
const SET_UP: Bulk = { fileCount: 15_000, bytesEach: 20_000, isSetUp: true };
/** The first few have no spare sandbox. */
const [WARMING, MEASURED] = [5, 60];

async function measure(
  main: string,
  bulk: Bulk,
): Promise<{ ms: number; firstCallMs: number; megabytes: number }> {
  const sandbox = sandboxNames.find((name) => name === process.env.PAWL_BENCH_SANDBOX) ?? "bwrap";
  const observed = await runLosing({
    main,
    sandbox,
    bulk,
    coders: 1,
    candidates: WARMING + MEASURED,
  });
  return {
    ms: mean(turnTimesMs(observed).slice(WARMING)),
    firstCallMs: observed.askedAtMs[0] ?? 0,
    megabytes: observed.peakMegabytes,
  };
}

/** Each is compared with the tiny tree just before and after it. */
async function compare(trees: Record<string, Bulk>): Promise<void> {
  const main = installed();
  const rows: Record<string, object> = {};
  let before = await measure(main, TINY);
  for (const [name, bulk] of Object.entries(trees)) {
    const { ms, firstCallMs, megabytes } = await measure(main, bulk);
    const after = await measure(main, TINY);
    const tinyMs = mean([before.ms, after.ms]);
    rows[name] = {
      "a candidate, ms": Math.round(ms),
      "tiny tree, ms": Math.round(tinyMs),
      ratio: Number((ms / tinyMs).toFixed(2)),
      "first call, s": Math.round(firstCallMs / 100) / 10,
      "peak memory, MB": Math.round(megabytes),
      "tiny tree, MB": Math.round(after.megabytes),
    };
    before = after;
  }
  console.table(rows);
}

export function trees(): Promise<void> {
  return compare({
    "15,000 files": { fileCount: 15_000, bytesEach: 2_000 },
    "a 300 MB set-up": SET_UP,
  });
}

/** It needs about 12 GB of disk. */
export function huge(): Promise<void> {
  return compare({ "a 3 GB set-up": { ...SET_UP, fileCount: 150_000 } });
}
