/** A free coder's next job. Workers never wait for one another: each takes what is ready now. */

import type { Coder } from "../../../shared/events/settings.ts";
import type { Assignment } from "../../../shared/run/planning.ts";
import { must } from "../../../shared/run/state.ts";
import { can, isAway } from "../state/jobs.ts";
import type { Entry, Run } from "../state/state.ts";
import { stands, surveyClaims } from "../state/survey.ts";
import { trialsLeft } from "../state/triage.ts";
import { choosePacketSize } from "../state/waves.ts";

const ROUNDS_BETWEEN_DRAFTS = 5;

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
