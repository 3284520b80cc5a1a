/** Locks between processes. They are SQLite's, on an empty file, because the operating system releases those however the holder dies. */
import { existsSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";

const SQLITE_BUSY = 5;

function isBusy(error: unknown): boolean {
  return error instanceof Error && "errcode" in error && error.errcode === SQLITE_BUSY;
}

/** Undefined if someone else still holds it after `waitMs`, for which this blocks. */
export function tryLock(path: string, waitMs: number): Disposable | undefined {
  const lock = new DatabaseSync(path, { timeout: waitMs });
  try {
    lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    return lock;
  } catch (error) {
    lock.close();
    if (isBusy(error)) return undefined;
    throw error;
  }
}

export function isLocked(path: string): boolean {
  if (!existsSync(path)) return false;
  using lock = new DatabaseSync(path, { readOnly: true });
  try {
    lock.exec("SELECT 1 FROM sqlite_schema");
    return false;
  } catch (error) {
    return isBusy(error);
  }
}
