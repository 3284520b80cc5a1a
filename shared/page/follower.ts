/** Reads a run that another process may be writing. After one audit, it reads only what is new. */

import { statSync } from "node:fs";
import { basename } from "node:path";
import { audit } from "../ledger/audit.ts";
import { follow } from "../ledger/chain.ts";
import { runPaths } from "../ledger/directory.ts";
import { LedgerReader } from "../ledger/ledger.ts";
import { advance, fold } from "../run/fold.ts";
import { foldHistory, startHistory } from "../run/history.ts";
import type { Kind, RunState } from "../run/kind.ts";
import { loadPage, type Reading } from "./view.ts";

export class Follower {
  readonly #kinds: readonly Kind[];
  readonly #dir: string;
  #audited: { stamp: string; reading: Promise<Reading> } | undefined;

  constructor(kinds: readonly Kind[], dir: string) {
    this.#kinds = kinds;
    this.#dir = dir;
  }

  /** A run with no owner should not change, so one that has is audited again. */
  async read(isLive: boolean): Promise<Reading> {
    const stamp = isLive ? "live" : changeStamp(this.#dir);
    if (this.#audited?.stamp !== stamp)
      this.#audited = { stamp, reading: readRun(this.#kinds, this.#dir, isLive) };
    try {
      const reading = await this.#audited.reading;
      if (isLive) this.#catchUp(reading);
      return reading;
    } catch (error) {
      this.#audited = undefined;
      throw error;
    }
  }

  #catchUp({ state, history, chain }: Reading): void {
    if (chain.audit?.breaks.some(({ record }) => record === "database")) return;
    using ledger = new LedgerReader(runPaths(this.#dir).database);
    for (const { line, seq } of ledger.rows(chain.head.length)) {
      const event = follow(chain.head, line);
      if (typeof event === "string") {
        const message = `event ${seq} ${event}`;
        chain.audit?.breaks.unshift({ record: "database", event: seq, message });
        return;
      }
      fold(state, event);
      foldHistory(history, event);
      chain.head = { length: event.seq, hash: event.hash };
    }
  }
}

/** As far as its chain is sound. */
export async function readRun(
  kinds: readonly Kind[],
  dir: string,
  isLive: boolean,
): Promise<Reading> {
  let state: RunState | undefined;
  const history = startHistory();
  const { head, anchors, breaks } = await audit(dir, {
    isLive,
    visit(event) {
      state = advance(kinds, state, event);
      foldHistory(history, event);
    },
  });
  if (!state) throw new Error(`${basename(dir)} cannot be read: ${breaks[0]?.message}`);
  const at = new Date().toISOString();
  const page = await loadPage(state);
  return { state, history, page, isLive, chain: { head, audit: { at, anchors, breaks } } };
}

/** Changes whenever the run's records do. */
export function changeStamp(dir: string): string {
  const { database, mirror } = runPaths(dir);
  return [database, `${database}-wal`, mirror]
    .map((path) => statSync(path, { throwIfNoEntry: false }))
    .map((stats) => (stats?.size ? `${stats.size} ${stats.mtimeMs}` : ""))
    .join();
}
