/** A copy of a run's directory that audits clean, even if it is taken while the run is being written. */

import { createReadStream, existsSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { copyFile, truncate } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { pack } from "tar-stream";
import { BlobStore } from "../../../shared/base/blob-store.ts";
import { TAR } from "../../../shared/http/parcel.ts";
import { archivedFiles, HISTORY_BUNDLE, runPaths } from "../../../shared/ledger/directory.ts";
import { bundleHistory } from "../../../shared/ledger/history.ts";
import { LedgerReader } from "../../../shared/ledger/ledger.ts";

export async function archiveRun(dir: string, isLive: () => boolean): Promise<Response> {
  const scratch = mkdtempSync(join(tmpdir(), "pawl-archive-"));
  const clear = (): void => rmSync(scratch, { recursive: true, force: true });
  await snapshot(dir, scratch, isLive).catch((error: unknown) => {
    clear();
    throw error;
  });
  const archive = pack();
  const fill = async (): Promise<void> => {
    for (const name of archivedFiles.filter((each) => existsSync(join(scratch, each)))) {
      const path = join(scratch, name);
      await pipeline(
        createReadStream(path),
        archive.entry({ name, size: statSync(path).size }) as unknown as NodeJS.WritableStream,
      );
    }
    archive.finalize();
  };
  void fill()
    .catch((error: Error) => archive.destroy(error))
    .finally(clear);
  return new Response(ReadableStream.from(archive as AsyncIterable<Buffer>), {
    headers: { "content-type": TAR },
  });
}

/** The history is taken first, so that no anchor is newer than the database. */
async function snapshot(dir: string, scratch: string, isLive: () => boolean): Promise<void> {
  const [from, to] = [runPaths(dir), runPaths(scratch)];
  const wasLive = isLive();
  await bundleHistory(dir, join(scratch, HISTORY_BUNDLE));
  {
    using ledger = new LedgerReader(from.database);
    await ledger.copyTo(to.database);
  }
  if (existsSync(from.artifacts)) {
    using artifacts = new BlobStore(from.artifacts, { readOnly: true });
    await artifacts.copyTo(to.artifacts);
  }
  for (const name of ["mirror", "steering", "digest", "report"] as const) {
    if (existsSync(from[name])) await copyFile(from[name], to[name]);
  }
  if (!wasLive && !isLive()) return;
  // A live mirror has moved on since. It is cut back, and not rewritten, so that any damage to it shows.
  using copy = new LedgerReader(to.database);
  await truncate(to.mirror, copy.mirrorBytes());
}
