/** Which coder can take which job. */
import { type Coder, itemFor } from "../../../shared/events/settings.ts";
import type { Entry, Job, Run } from "./state.ts";

/** What a coder's `strategy` may list, to keep it to some jobs. */
export const TRADES = ["decompose", "work", "write"];

export function scriptCue(job: string, subject: string | undefined): string {
  return subject === undefined ? job : `${job}:${subject}`;
}

/** It is with a decomposer, or waits for one. */
export function isAway({ kindState, settings }: Run, entry: Entry): boolean {
  if (kindState.amendment?.work?.packet?.includes(entry.claim.id)) return true;
  return (
    entry.due !== undefined && settings.coders.some((coder) => can(coder, "revise", entry.claim.id))
  );
}

export function can({ agent, strategies }: Coder, job: Job, subject?: string): boolean {
  const trade = TRADES.includes(job) ? job : "decompose";
  if (strategies.length > 0 && !strategies.includes(trade)) return false;
  if (agent.adapter !== "scripted" || !agent.cues) return true;
  return itemFor(agent, scriptCue(job, subject)) !== undefined;
}
