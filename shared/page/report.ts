/** `report.html`: the page as one file, which needs no server. */

import { renameSync, rmSync, writeFileSync } from "node:fs";
import type { Event } from "../events/events.ts";
import type { Head } from "../ledger/chain.ts";
import { runPaths } from "../ledger/directory.ts";
import { LedgerReader } from "../ledger/ledger.ts";
import { foldHistory, startHistory } from "../run/history.ts";
import type { RunState } from "../run/kind.ts";
import { renderPage } from "./page.ts";
import { loadPage, type Reading, type Served } from "./view.ts";

export function pageAt(dir: string, reading: Reading, served?: Served): string {
  using ledger = new LedgerReader(runPaths(dir).database);
  return renderPage({ ...reading, read: ledger.readBlob }, reading.page, served);
}

/** For the run's owner, which has checked every event already and need not parse them strictly. */
export async function ownersReport(dir: string, state: RunState, head: Head): Promise<string> {
  const page = await loadPage(state);
  using ledger = new LedgerReader(runPaths(dir).database);
  const history = startHistory();
  for (const { line } of ledger.rows()) foldHistory(history, JSON.parse(line) as Event);
  return renderPage({ state, history, chain: { head }, isLive: true, read: ledger.readBlob }, page);
}

/** The owner and `pawl report` may write at once, and a browser may be reading. */
export function saveReport(path: string, page: string): void {
  const draft = `${path}.${process.pid}`;
  try {
    writeFileSync(draft, page);
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}
