/** `compare`: each question of a corpus in STAR's five modes, under the one budget that its run file gives. */

import { existsSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { z } from "zod";
import { explore } from "../../kinds/explore/index.ts";
import {
  averageMetrics,
  inMode,
  MODES,
  type Mode,
} from "../../kinds/explore/presenter/comparison.ts";
import { computeMetrics } from "../../kinds/explore/presenter/record.ts";
import type { Problem } from "../../kinds/explore/schemas/records.ts";
import { kinds } from "../../kinds/index.ts";
import { ownRun } from "../../services/scheduler/main.ts";
import { InputError } from "../../shared/base/errors.ts";
import { sha256 } from "../../shared/base/files.ts";
import { formatUsd } from "../../shared/base/money.ts";
import { plural } from "../../shared/base/text.ts";
import { displayPath } from "../../shared/base/user-files.ts";
import type { LoadedRun } from "../../shared/config/loaded-run.ts";
import { mapping } from "../../shared/config/schemas/explain.ts";
import { list, path, word } from "../../shared/config/schemas/fields.ts";
import { locate, Source } from "../../shared/config/source.ts";
import { allAgents } from "../../shared/events/settings.ts";
import { findRun, makeRunsDir } from "../../shared/ledger/directory.ts";
import { isOfKind } from "../../shared/run/kind.ts";
import { loadRun } from "../../shared/run/load.ts";
import type { Asked } from "../../shared/sandbox/choose.ts";
import { whileSaying } from "../io/activity.ts";
import { type Result, say, table } from "../io/output.ts";
import { readState } from "../io/summary.ts";
import { runEmbedded } from "../run/embedded.ts";
import { missingKeys } from "../run/providers.ts";
import { start } from "../run/start.ts";

const Corpus = mapping({ version: word, questions: list(path) });
const Manifest = z.object({
  version: z.string(),
  hash: z.string(),
  runs: z.array(z.tuple([z.enum(MODES), z.string()])),
});
type Manifest = z.infer<typeof Manifest>;

const MANIFEST_FILE = "comparison.json";
const SCRIPTED =
  "Scripts stood in for models, so this shows only that the harness works, and nothing about which mode is better.";

/** Given an earlier comparison's folder, it runs nothing and tabulates that, with whatever has been recorded since. */
export async function compare(
  file: string,
  options: { runsDir: string; sandbox?: Asked },
): Promise<Result> {
  const dir = existsSync(join(file, MANIFEST_FILE))
    ? resolve(file)
    : await runCorpus(file, options);
  const { version, hash, runs } = Manifest.parse(
    JSON.parse(readFileSync(join(dir, MANIFEST_FILE), "utf8")),
  );
  const states = runs.map(([mode, runId]) => {
    const state = readState(findRun(runId, dir));
    if (isOfKind(state, explore)) return { mode, state };
    throw new InputError(`${runId} is not an explore run, so it cannot be part of a comparison.`);
  });
  const modes = MODES.map((mode) => ({
    mode,
    ...averageMetrics(
      states.filter((each) => each.mode === mode).map(({ state }) => computeMetrics(state)),
    ),
  }));
  const isScripted = states.some(({ state }) =>
    allAgents(state.settings).some(({ adapter }) => adapter === "scripted"),
  );
  const unfinished = states.filter(
    ({ state }) =>
      !["done", "awaiting_approval", "budget_exhausted"].includes(`${state.ending?.status}`),
  );
  const show = (value: unknown): string =>
    (typeof value === "number" ? `${Number(value.toFixed(2))}` : `${value ?? "-"}`).padStart(11);
  const rows = Object.keys(modes[0] ?? {}).map(
    (key) =>
      [
        key.replaceAll("_", " "),
        modes.map((mode) => show(Reflect.get(mode, key))).join(""),
      ] as const,
  );
  return {
    json: {
      version,
      corpus_hash: hash,
      dir,
      modes,
      caveat: isScripted ? SCRIPTED : null,
      unfinished: unfinished.map(({ state }) => state.runId),
    },
    lines: [
      `corpus ${version} (${hash.slice(0, 12)}), in ${displayPath(dir)}`,
      ...table(rows),
      ...unfinished.map(
        ({ state }) =>
          `! ${state.runId} did not finish: ${state.ending?.reason ?? "it was interrupted"}`,
      ),
      ...(isScripted ? [SCRIPTED] : []),
    ],
    exitCode: unfinished.length > 0 ? 1 : 0,
  };
}

async function runCorpus(
  file: string,
  { runsDir, sandbox }: { runsDir: string; sandbox?: Asked },
): Promise<string> {
  const { version, questions } = await loadCorpus(file);
  const missing = questions.flatMap(({ settings, places }) => missingKeys(settings, places));
  if (missing.length > 0) throw new InputError([...new Set(missing)].join("\n"));
  const most =
    questions.reduce((sum, { settings }) => sum + settings.budgets.run.nanoUsd, 0) * MODES.length;
  say(`${plural(questions.length * MODES.length, "run")}, for at most ${formatUsd(most)} in all`);

  // A folder of their own keeps their rejected designs from one another, and from the user's real runs.
  makeRunsDir(runsDir);
  const dir = mkdtempSync(resolve(runsDir, "comparison-"));
  const frozen = questions.map(({ problem: { question, sourceNode, trees, method }, settings }) => [
    question,
    sourceNode,
    trees,
    method,
    settings.budgets,
  ]);
  const manifest: Manifest = { version, hash: sha256(JSON.stringify(frozen)), runs: [] };
  for (const [loaded, mode] of questions.flatMap((each) =>
    MODES.map((name): [typeof each, Mode] => [each, name]),
  )) {
    const started = await start(
      { ...loaded, name: `${loaded.name} ${mode}`, problem: inMode(loaded.problem, mode) },
      { runsDir: dir, sandbox },
    );
    using run = await ownRun(kinds, started.dir);
    manifest.runs.push([mode, run.state.runId]);
    writeFileSync(join(dir, MANIFEST_FILE), JSON.stringify(manifest));
    await whileSaying(`running ${run.state.runId}`, runEmbedded(run, started.ready, undefined));
    say(`  ${run.state.runId}  ${run.state.ending?.reason}`);
    if (run.state.ending?.status === "stopped") break;
  }
  return dir;
}

async function loadCorpus(
  file: string,
): Promise<{ version: string; questions: LoadedRun<Problem>[] }> {
  const source = new Source(resolve(file));
  const { version, questions: paths } = source.parse(Corpus);
  if (paths.length === 0)
    throw source.fault(["questions"], "must list at least one explore run file.");
  const questions: LoadedRun<Problem>[] = [];
  for (const [index, each] of paths.entries()) {
    const loaded = await loadRun(kinds, locate(source, ["questions", index], each), {
      isOffline: true,
    });
    if (loaded.kind !== "explore")
      throw source.fault(["questions", index], 'is not a run file with "kind: explore".');
    questions.push({ ...loaded, problem: explore.schemas.problem.parse(loaded.problem) });
  }
  return { version, questions };
}
