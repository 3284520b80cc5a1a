/** A free coder's next job. Workers never wait for one another: each takes what is ready now. */
import { type Coder, itemFor } from "../../shared/events/settings.ts";
import { must } from "../../shared/run/state.ts";
import type { Assignment } from "../../shared/run/kind.ts";
import type { Entry, Job, Run } from "./state.ts";
import { stands, surveyClaims } from "./survey.ts";
import { trialsLeft } from "./triage.ts";
import { choosePacketSize } from "./waves.ts";

const ROUNDS_BETWEEN_DRAFTS = 5;

/** What a coder's `strategy` may list, to keep it to some jobs. */
export const TRADES = ["decompose", "work", "write"];

export function scriptCue(job: string, claim: string | undefined): string {
  return claim === undefined ? job : `${job}:${claim}`;
}

export function assign(run: Run, coder: Coder): Assignment | undefined {
  const { kindState, settings } = run;
  const open = [...run.tasks.values()].flatMap(({ work }) =>
    work.kind === "iteration" ? work : [],
  );
  const leased = new Set(open.flatMap(({ packet = [] }) => packet));
  const isFree = (entry: Entry): boolean =>
    !leased.has(entry.claim.id) && !entry.pending && trialsLeft(entry, settings) > 0;

  const mayList =
    !kindState.list && open.every(({ strategy }) => ["work", "write"].includes(strategy));
  if (kindState.entries.size === 0) {
    const isWanted = mayList && !run.problem.list && trialsLeft(kindState, settings) > 0;
    return isWanted && can(coder, "decompose") ? { strategy: "decompose" } : undefined;
  }
  const returned = kindState.entries
    .values()
    .find((entry) => mayList && entry.due && isFree(entry) && can(coder, entry.due.job, entry));
  if (returned?.due) return { strategy: returned.due.job, packet: [returned.claim.id] };

  const isWorkable = (entry: Entry): boolean =>
    isFree(entry) &&
    !entry.settlement &&
    !entry.override &&
    !isAway(run, entry) &&
    can(coder, "work", entry);
  const head = surveyClaims(kindState).frontier.find((id) =>
    isWorkable(must(kindState.entries, id)),
  );
  const isLast = head === undefined && run.tasks.size === 0;
  if (
    isDraftDue(run, isLast) &&
    can(coder, "write") &&
    !open.some(({ strategy }) => strategy === "write")
  )
    return { strategy: "write" };
  return head === undefined
    ? undefined
    : { strategy: "work", packet: chainFrom(run, head, isWorkable) };
}

/** It is with a decomposer, or waits for one. */
export function isAway({ kindState, settings }: Run, entry: Entry): boolean {
  if (kindState.list?.work?.packet?.includes(entry.claim.id)) return true;
  return entry.due !== undefined && settings.coders.some((coder) => can(coder, "revise", entry));
}

function can({ agent, strategies }: Coder, job: Job, entry?: Entry): boolean {
  const trade = TRADES.includes(job) ? job : "decompose";
  if (strategies.length > 0 && !strategies.includes(trade)) return false;
  if (agent.adapter !== "scripted" || !agent.cues) return true;
  return itemFor(agent, scriptCue(job, entry?.claim.id)) !== undefined;
}

/** It grows for as long as exactly one claim waits on nothing but the chain itself. */
function chainFrom(run: Run, head: string, isWorkable: (entry: Entry) => boolean): string[] {
  const { entries, waves } = run.kindState;
  const { marks, dependents } = surveyClaims(run.kindState);
  const chain = [head];
  for (let last = head; chain.length < choosePacketSize(waves, run.settings); chain.push(last)) {
    const [next, fork] = (dependents.get(last) ?? []).filter(
      ({ id, needs }) =>
        must(marks, id).status === "open" &&
        isWorkable(must(entries, id)) &&
        needs.every((need) => chain.includes(need) || stands(must(marks, need))),
    );
    if (!next || fork) break;
    last = next.id;
  }
  return chain;
}

function isDraftDue({ kindState, rounds }: Run, isLast: boolean): boolean {
  const { solid, refuted } = surveyClaims(kindState).counts;
  const { version, round } = kindState.written;
  const isTime = isLast || rounds.count - round >= ROUNDS_BETWEEN_DRAFTS;
  return isTime && solid + refuted > 0 && kindState.version > version;
}
