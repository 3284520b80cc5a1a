/** A run's events a page at a time, from its directory or from its scheduler. */

import type { Event } from "../../shared/events/events.ts";
import { call } from "../../shared/http/client.ts";
import { routes } from "../../shared/http/routes.ts";
import { isOwned, runPaths } from "../../shared/ledger/directory.ts";
import { LedgerReader } from "../../shared/ledger/ledger.ts";
import type { RunHandle } from "../io/run-handle.ts";
import { RemoteRun } from "../remote/remote-run.ts";

const PAGE_EVENTS = 1_000;

export interface Page {
  events: Event[];
  hasMore: boolean;
  isLive: boolean;
  /** What to say if the run is not live and has not ended. */
  whyIdle: string;
}

/** Gives the events that follow the one numbered `after`. With `mayWait`, it may wait for one. */
export type Feed = (after: number, mayWait: boolean, signal: AbortSignal) => Promise<Page>;

export function openFeed(run: RunHandle): Feed {
  if (run instanceof RemoteRun)
    return async (after, mayWait, signal) => {
      const input = { runId: run.runId, after, wait: mayWait ? ("yes" as const) : undefined };
      const { json } = await call(run.address, routes.events, input, { signal });
      return { ...json, whyIdle: json.failure ?? "no scheduler is driving the run" };
    };
  return async (after) => {
    // Asked first, so that a run that is said to be over has no event still to come.
    const isLive = isOwned(run.dir);
    // Opened each time: a reader that stayed would keep the owner from folding its log away.
    using ledger = new LedgerReader(runPaths(run.dir).database);
    const events = Iterator.from(ledger.events(after)).take(PAGE_EVENTS).toArray();
    const whyIdle = "the run's process has gone. /resume loses nothing";
    return { events, hasMore: events.length === PAGE_EVENTS, isLive, whyIdle };
  };
}
