/** A free coder's next job. Workers never wait for one another: each takes what is ready now. */

import type { Iteration } from "../../../shared/events/events.ts";
import type { Coder } from "../../../shared/events/settings.ts";
import type { Assignment } from "../../../shared/run/planning.ts";
import { must } from "../../../shared/run/state.ts";
import { can, isAway } from "../state/jobs.ts";
import { type Entry, entriesOf, type Listing, listingOf, type Run } from "../state/state.ts";
import { stands, surveyClaims } from "../state/survey.ts";
import { trialsLeft } from "../state/triage.ts";
import { choosePacketSize } from "../state/waves.ts";

const ROUNDS_BETWEEN_DRAFTS = 5;

export function assign(run: Run, coder: Coder): Assignment | undefined {
  const { kindState, settings } = run;
  const open = [...run.tasks.values()].flatMap(({ work }) =>
    work.kind === "iteration" ? work : [],
  );
  const leased = new Set(open.flatMap((work) => entriesOf(run, work)));
  const isFree = (entry: Entry): boolean =>
    !leased.has(entry) && !entry.pending && !entry.isWaiting && trialsLeft(entry, settings) > 0;

  const mayAmend =
    !kindState.amendment && !open.some(({ strategy }) => ["revise", "correct"].includes(strategy));
  const returned = kindState.entries
    .values()
    .find(
      (entry) =>
        mayAmend && entry.due && isFree(entry) && can(coder, entry.due.job, entry.claim.id),
    );
  if (returned?.due) return { strategy: returned.due.job, packet: [returned.claim.id] };

  const isWorkable = (entry: Entry): boolean =>
    isFree(entry) &&
    !entry.settlement &&
    !entry.override &&
    !isAway(run, entry) &&
    can(coder, "work", entry.claim.id);
  const head = surveyClaims(kindState).frontier.find((id) =>
    isWorkable(must(kindState.entries, id)),
  );
  // Half of the coders list, and the others check what has been listed.
  const listers = open.filter(({ strategy }) => strategy === "decompose");
  const listing = nextListing(run, coder, listers);
  if (listing && (head === undefined || 2 * listers.length < settings.coders.length))
    return listing;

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

function nextListing(run: Run, coder: Coder, listers: Iteration[]): Assignment | undefined {
  const { problem, kindState, settings } = run;
  if (problem.list) return undefined;
  const taken = new Set(listers.map((work) => listingOf(run, work)));
  const packetOf = ({ number }: Listing): string[] | undefined =>
    problem.parts.length > 0 ? [`${number}`] : undefined;
  const listing = kindState.listings.find(
    (each) =>
      !each.isListed &&
      !each.pending &&
      !taken.has(each) &&
      trialsLeft(each, settings) > 0 &&
      can(coder, "decompose", packetOf(each)?.[0]),
  );
  return listing && { strategy: "decompose", packet: packetOf(listing) };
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
  const { solid, tested, refuted } = surveyClaims(kindState).counts;
  const { version, round } = kindState.written;
  const isTime = isLast || rounds.count - round >= ROUNDS_BETWEEN_DRAFTS;
  return isTime && solid + tested + refuted > 0 && kindState.version > version;
}
