/** `init`: writes a run's files for the project in the working directory, and validates them. */
import { join } from "node:path";
import { InputError } from "../../shared/base/errors.ts";
import { confirmDraft, holdsDraft } from "../init/confirm-draft.ts";
import type { InitFlags } from "../init/flags.ts";
import { buildScaffold } from "../init/scaffold.ts";
import { RUN_FILE } from "../init/templates.ts";
import { checkVacant, writeScaffold } from "../init/write.ts";
import { type Result, say } from "../io/output.ts";
import { pawl } from "../io/summary.ts";
import { validate } from "./validate.ts";

export async function init(files: string[], flags: InitFlags): Promise<Result> {
  const { dir } = flags;
  let written: string[] = [];
  if (holdsDraft(dir)) {
    say(`${dir} holds an earlier draft. For a new one, remove that folder.`);
  } else {
    checkVacant(dir);
    written = writeScaffold(dir, await buildScaffold(files, flags));
    say(`wrote ${written.join(", ")}`);
  }
  if (holdsDraft(dir)) await confirmDraft(flags);

  const runFile = join(dir, RUN_FILE);
  const { json, lines } = await validate(runFile, flags).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`${error.message}\nThe files are kept. Next: ${pawl} validate ${runFile}`);
  });
  return {
    json: { run_file: runFile, written, ...(json as object) },
    lines: [...lines, "", `Next: ${pawl} run ${runFile}`],
  };
}
