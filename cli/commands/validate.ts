/** `validate`: a real run with no coders, in a directory that is thrown away or on a fleet. */

import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { kinds } from "../../kinds/index.ts";
import { isManifest, isProblem } from "../../kinds/optimize/load/problem.ts";
import { loadProblemAlone } from "../../kinds/optimize/load/run-file.ts";
import { ownRun } from "../../services/scheduler/main.ts";
import { plural } from "../../shared/base/text.ts";
import type { LoadedRun } from "../../shared/config/loaded-run.ts";
import type { RunState } from "../../shared/run/kind.ts";
import { loadRun } from "../../shared/run/load.ts";
import type { Asked } from "../../shared/sandbox/choose.ts";
import { blameInput } from "../io/blame.ts";
import { type Result, say, table } from "../io/output.ts";
import { reportProgress } from "../io/progress.ts";
import { loadEarlierRuns } from "../run/earlier-runs.ts";
import { runEmbedded } from "../run/embedded.ts";
import type { Where } from "../run/open.ts";
import { lacking } from "../run/preflight.ts";
import { start } from "../run/start.ts";

export async function validate(
  file: string,
  options: Where & { sandbox?: Asked },
): Promise<Result> {
  const isAlone = isManifest(file) || isProblem(file);
  const loaded = isAlone
    ? loadProblemAlone(file)
    : await loadRun(kinds, file, { say, runsDir: options.runsDir });
  loadEarlierRuns(loaded, options.runsDir);
  const notes = [...loaded.notices, ...(await lacking(loaded, options.server))];
  for (const note of notes) say(`note: ${note}`);

  const { coders, policies, notify } = loaded.settings;
  const settings = {
    ...loaded.settings,
    policies: { ...policies, maxIterations: 0, targetScore: undefined },
    notify: { ...notify, topics: [] },
  };
  const state = await tryOut({ ...loaded, settings, learnFrom: [] }, options);
  blameInput(state);
  if (state.ending?.status !== "done") throw new Error(state.ending?.reason);

  const { json, facts } = (await state.kind.loader()).validationReport(state);
  const { name } = state.problem;
  const ids = coders.map(({ id }) => id);
  return {
    json: { ok: true, problem: name, coders: ids, sandbox: state.sandbox.used, ...json, notes },
    lines: table([
      ["problem", isAlone ? name : `${name}, with ${plural(ids.length, "coder")}`],
      ...facts,
    ]),
  };
}

async function tryOut(loaded: LoadedRun, options: Where & { sandbox?: Asked }): Promise<RunState> {
  if (options.server) {
    const { followToEnd, submit } = await import("../run/submit.ts");
    return followToEnd(
      await submit({ ...loaded, name: `validate ${loaded.name}` }, options.server, options.runsDir),
    );
  }
  using scratch = mkdtempDisposableSync(join(tmpdir(), "pawl-validate-"));
  const { dir, ready } = await start(loaded, { ...options, runsDir: scratch.path });
  using run = await ownRun(kinds, dir);
  using _progress = reportProgress(run);
  await runEmbedded(run, ready, undefined);
  return run.state;
}
