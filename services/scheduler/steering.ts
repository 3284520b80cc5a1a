/** `steering.md` is the operator's line to the coders. It reaches them through the ledger. */
import type { Logger } from "pino";
import { readText } from "../../shared/config/source.ts";
import { InputError } from "../../shared/errors.ts";
import type { Draft } from "../../shared/ledger/events.ts";
import { limits } from "../../shared/limits.ts";
import { runPaths } from "../../shared/run/directory.ts";
import { keepStart } from "../../shared/text.ts";
import type { OwnedRun } from "./owned-run.ts";

export const STEERING_TEMPLATE =
  "<!-- What you write below reaches each coder at the start of its next iteration. -->\n";

export function readSteering({ dir, state }: OwnedRun, log: Logger): Draft[] {
  let written: string;
  try {
    written = readText(runPaths(dir).steering, limits.configBytes);
  } catch (error) {
    // An editor may be halfway through saving it. The last good text stays in force.
    if (!(error instanceof InputError)) throw error;
    log.debug(error.message);
    return [];
  }
  const bare = written.replace(/<!--.*?-->/gs, "");
  const text = keepStart(bare.trim(), limits.steeringChars);
  if (text === state.steering.text) return [];
  return [{ type: "steering.updated", version: state.steering.version + 1, text }];
}
