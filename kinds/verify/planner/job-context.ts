/** The part of a coder's context that depends on its job. */
import { fenced, oneLine, type Section } from "../../../shared/base/text.ts";
import type { Exhibits } from "../gate/exhibits.ts";
import type { Trial } from "../state/state.ts";

export interface JobContext extends Exhibits {
  system: string;
  editable: string[];
  sections: Section[];
}

const SHOWN_TRIALS = 4;
export const REASON_CHARS = 1_500;

export function failures(trials: Trial[], folder: string): string | undefined {
  if (trials.length === 0) return undefined;
  const lines = trials.slice(-SHOWN_TRIALS).map(({ node, mode, reason }) => {
    const method = node?.content?.kind === "evidence" ? ` (method: ${node.content.method})` : "";
    return oneLine(`${mode}${method}: ${reason}`, REASON_CHARS);
  });
  const kept = trials.some(({ node }) => node) ? ` What was last submitted is in ${folder}.` : "";
  return `These trials failed, and it is yours to repair.${kept}\n${fenced(lines.join("\n"))}`;
}
