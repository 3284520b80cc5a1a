/** `validate`: a real run with no coders, in a directory that is thrown away. */
import { existsSync, mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { ownRun } from "../../services/scheduler/main.ts";
import { loadProblemAlone, loadRunFile } from "../../shared/config/run-file.ts";
import { kinds } from "../../shared/kinds/kinds.ts";
import { PROBLEM_FILE } from "../../shared/kinds/optimize/schemas.ts";
import type { SandboxChoice } from "../../shared/ledger/events.ts";
import { plural } from "../../shared/text.ts";
import { runEmbedded } from "../embedded.ts";
import { type Result, say } from "../output.ts";
import { missingKeys } from "../preflight.ts";
import { blameInput, start } from "./run.ts";

export async function validate(
  file: string,
  options: { sandbox?: SandboxChoice["asked"] },
): Promise<Result> {
  const isProblem = basename(file) === PROBLEM_FILE || existsSync(join(file, PROBLEM_FILE));
  const loaded = isProblem ? loadProblemAlone(file) : loadRunFile(file);
  const notes = [...loaded.notices, ...missingKeys(loaded.settings)];
  for (const note of notes) say(`note: ${note}`);

  using scratch = mkdtempDisposableSync(join(tmpdir(), "pawl-validate-"));
  const { coders, policies } = loaded.settings;
  const settings = { ...loaded.settings, policies: { ...policies, maxIterations: 0 } };
  const { dir, ready } = await start(
    { ...loaded, settings },
    { ...options, runsDir: scratch.path },
  );
  using run = await ownRun(dir);
  await runEmbedded(run, ready, undefined);
  const { state } = run;
  blameInput(state);
  if (state.ending?.status !== "done") throw new Error(state.ending?.reason);

  const kind = kinds[state.kind];
  const { baseline_score, assurance } = kind.summary(state);
  const ids = coders.map(({ id }) => id);
  return {
    json: {
      ok: true,
      problem: state.problem.name,
      coders: ids,
      sandbox: ready.choice.used,
      baseline_score,
      assurance,
      notes,
    },
    lines: [
      ...state.settled.map((node) => kind.progress(state, node).trim()),
      `ok: ${state.problem.name}${isProblem ? "" : `, with ${plural(coders.length, "coder")}`}`,
    ],
  };
}
