/** Brings a run's directory back from a fleet. */

import {
  chmodSync,
  cpSync,
  createWriteStream,
  existsSync,
  mkdtempDisposableSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
} from "node:fs";
import { join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { InputError } from "../../shared/base/errors.ts";
import { writeFolder } from "../../shared/base/folder.ts";
import { displayPath } from "../../shared/base/user-files.ts";
import { type Address, send } from "../../shared/http/client.ts";
import { eachEntry } from "../../shared/http/parcel.ts";
import { routes } from "../../shared/http/routes.ts";
import {
  archivedFiles,
  HISTORY_BUNDLE,
  lockRun,
  makeRunsDir,
  PRIVATE_FOLDER,
  runPaths,
} from "../../shared/ledger/directory.ts";
import { unbundleHistory } from "../../shared/ledger/history.ts";
import { LedgerReader } from "../../shared/ledger/ledger.ts";
import { resultDocuments } from "../../shared/run/summary.ts";
import { readState } from "../io/summary.ts";

/** Gives the copy's directory. An earlier copy is brought up to date, unless it has gone its own way. */
export async function download(address: Address, runId: string, runsDir: string): Promise<string> {
  const { body } = await send(address, routes.archive, { runId }, { timeoutMs: 0 });
  makeRunsDir(runsDir);
  using scratch = mkdtempDisposableSync(resolve(runsDir, `.${runId}-`));
  await eachEntry(body, async (name, bytes) => {
    if (!archivedFiles.includes(name))
      throw new Error(`the scheduler sent a file named ${JSON.stringify(name)}`);
    await pipeline(bytes, createWriteStream(join(scratch.path, name)));
  });
  const bundle = join(scratch.path, HISTORY_BUNDLE);
  await unbundleHistory(scratch.path, bundle);
  rmSync(bundle);

  writeDocuments(scratch.path);

  const dir = resolve(runsDir, runId);
  if (!existsSync(dir)) renameSync(scratch.path, dir);
  else update(dir, scratch.path);
  return dir;
}

/** They follow from the ledger, so they need not travel. */
function writeDocuments(dir: string): void {
  const state = readState(dir);
  using ledger = new LedgerReader(runPaths(dir).database);
  const documents = resultDocuments(state, ledger.readBlob);
  if (documents) writeFolder(dir, documents.files);
}

/** Whatever else the user keeps in the folder stays. */
function update(dir: string, fresh: string): void {
  using _lock = lockRun(dir);
  if (!isEarlierCopy(dir, fresh)) {
    const fix = "It was left as it is: choose another --runs-dir.";
    throw new InputError(`${displayPath(dir)} has events that the fleet's run has not. ${fix}`);
  }
  chmodSync(dir, PRIVATE_FOLDER);
  for (const name of readdirSync(fresh).toSorted().toReversed()) {
    if (name === ".git") rmSync(join(dir, name), { recursive: true, force: true });
    if (existsSync(join(dir, name)) && statSync(join(fresh, name)).isDirectory())
      cpSync(join(fresh, name), join(dir, name), { recursive: true });
    else renameSync(join(fresh, name), join(dir, name));
  }
}

function isEarlierCopy(dir: string, fresh: string): boolean {
  if (!existsSync(runPaths(dir).database)) return readdirSync(dir).length === 1;
  using own = new LedgerReader(runPaths(dir).database);
  using theirs = new LedgerReader(runPaths(fresh).database);
  const { length, hash } = own.head;
  const [event] = theirs.events(length - 1);
  return event?.hash === hash;
}
