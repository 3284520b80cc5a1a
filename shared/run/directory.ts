/** A run directory: what it holds, how it is found, and who owns it. */
import { randomBytes } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { InputError } from "../errors.ts";
import { didYouMean } from "../text.ts";

const fileNames = {
  database: "ledger.db",
  mirror: "ledger.jsonl",
  steering: "steering.md",
  report: "report.html",
  log: "pawl.log",
  lock: "owner.lock",
  /** Asks the owner to stop. */
  stop: "STOP",
};

export function runPaths(runDir: string): typeof fileNames {
  const paths = Object.entries(fileNames).map(([key, name]) => [key, join(runDir, name)]);
  return Object.fromEntries(paths);
}

/** Safe as a file name, a label and a queue key, whatever the run is called. */
export function newRunId(name: string): string {
  const slug = (name.match(/[\p{L}\p{N}_]+/gu) ?? ["run"]).join("-");
  return `${[...slug].slice(0, 40).join("")}-${randomBytes(3).toString("hex")}`;
}

/** `run` is a directory, or an id under `runsDir`. */
export function findRun(run: string, runsDir: string): string {
  const isRun = (dir: string): boolean => {
    const { database, mirror } = runPaths(dir);
    return existsSync(database) || existsSync(mirror);
  };
  const found = [resolve(run), resolve(runsDir, run)].find(isRun);
  if (found) return found;
  const ids = existsSync(runsDir) ? readdirSync(runsDir).filter((id) => !id.startsWith(".")) : [];
  const fix = didYouMean(basename(run), ids) || " Give its directory, or its id with --runs-dir.";
  throw new InputError(`there is no run at ${run}, or with that id in ${runsDir}.${fix}`);
}

const SQLITE_BUSY = 5;

function isBusy(error: unknown): boolean {
  return error instanceof Error && "errcode" in error && error.errcode === SQLITE_BUSY;
}

/**
 * Makes this process the ledger's only writer. The lock is SQLite's, on an empty file, because the
 * operating system releases that however the process dies.
 */
export function lockRun(runDir: string): Disposable {
  const lock = new DatabaseSync(runPaths(runDir).lock, { timeout: 500 });
  try {
    lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
  } catch (error) {
    lock.close();
    if (!isBusy(error)) throw error;
    throw new InputError(`${basename(runDir)} is running in another process. "pawl stop" ends it.`);
  }
  return lock;
}

export function isOwned(runDir: string): boolean {
  const path = runPaths(runDir).lock;
  if (!existsSync(path)) return false;
  using lock = new DatabaseSync(path, { readOnly: true });
  try {
    lock.exec("SELECT 1 FROM sqlite_schema");
    return false;
  } catch (error) {
    return isBusy(error);
  }
}
