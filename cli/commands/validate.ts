/** `validate`: a real run with no coders, in a directory that is thrown away. */

import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { ownRun } from "../../services/scheduler/main.ts";
import { isProblem } from "../../shared/config/problem.ts";
import { loadProblemAlone, loadRunFile } from "../../shared/config/run-file.ts";
import { kinds } from "../../shared/kinds/kinds.ts";
import { PROBLEM_FILE } from "../../shared/kinds/optimize/problem.ts";
import type { SandboxChoice } from "../../shared/ledger/events.ts";
import { plural } from "../../shared/text.ts";
import { runEmbedded } from "../embedded.ts";
import { type Result, say, table } from "../output.ts";
import { missingKeys } from "../preflight.ts";
import { blameInput, reportProgress, start } from "./run.ts";

export async function validate(
  file: string,
  options: { sandbox?: SandboxChoice["asked"] },
): Promise<Result> {
  const isAlone = basename(file) === PROBLEM_FILE || isProblem(file);
  const loaded = isAlone ? loadProblemAlone(file) : loadRunFile(file);
  const notes = [...loaded.notices, ...missingKeys(loaded.settings, loaded.places)];
  for (const note of notes) say(`note: ${note}`);

  using scratch = mkdtempDisposableSync(join(tmpdir(), "pawl-validate-"));
  const { coders, policies, notify } = loaded.settings;
  const settings = {
    ...loaded.settings,
    policies: { ...policies, maxIterations: 0, targetScore: undefined },
    notify: { ...notify, topics: [] },
  };
  const { dir, ready } = await start(
    { ...loaded, settings, learnFrom: [] },
    { ...options, runsDir: scratch.path },
  );
  using run = await ownRun(dir);
  reportProgress(run);
  await runEmbedded(run, ready, undefined);
  const { state } = run;
  blameInput(state);
  if (state.ending?.status !== "done") throw new Error(state.ending?.reason);

  const { json, facts } = kinds[state.kind].appraisal(state);
  const { name } = state.problem;
  const ids = coders.map(({ id }) => id);
  return {
    json: { ok: true, problem: name, coders: ids, sandbox: ready.choice.used, ...json, notes },
    lines: table([
      ["problem", isAlone ? name : `${name}, with ${plural(ids.length, "coder")}`],
      ...facts,
    ]),
  };
}
