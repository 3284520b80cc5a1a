/** `report.html`: the page as one file, which needs no server. */
import { renameSync, rmSync, writeFileSync } from "node:fs";
import type { Head } from "../ledger/chain.ts";
import type { Event } from "../events/events.ts";
import { LedgerReader } from "../ledger/ledger.ts";
import { runPaths } from "../ledger/directory.ts";
import type { RunState } from "../run/state.ts";
import { foldHistory, startHistory } from "./history.ts";
import { renderPage } from "./page.ts";
import type { Reading, Served } from "./view.ts";

export function pageAt(dir: string, reading: Reading, served?: Served): string {
  using ledger = new LedgerReader(runPaths(dir).database);
  return renderPage({ ...reading, read: ledger.readBlob }, served);
}

/** For the run's owner, which has checked every event already and need not parse them strictly. */
export function ownersReport(dir: string, state: RunState, head: Head): string {
  using ledger = new LedgerReader(runPaths(dir).database);
  const history = startHistory();
  for (const { line } of ledger.rows()) foldHistory(history, JSON.parse(line) as Event);
  return renderPage({ state, history, chain: { head }, isLive: true, read: ledger.readBlob });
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
