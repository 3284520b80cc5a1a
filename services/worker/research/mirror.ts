/** Mirrors a source that a coder has asked for, if the run file allows it. Every request is logged. */

import { InputError } from "../../../shared/base/errors.ts";
import { toTree } from "../../../shared/base/trees.ts";
import type { FetchLease, Finish } from "../../../shared/protocol/api.ts";
import type { Holding } from "../../../shared/protocol/lease.ts";
import { acquire } from "../../../shared/sources/acquire.ts";

export async function mirror({ api, job, lease, signal }: Holding<FetchLease>): Promise<Finish> {
  try {
    const { files, provenance } = await acquire(lease.locator, {
      sources: lease.sources,
      signal,
      onFetch: (fetched, bytes) => api.recordSource(job, fetched, bytes),
    });
    const { hash: tree, blobs } = toTree(files);
    const outcome = { kind: "mirrored", tree, mirror: provenance } as const;
    return { outcome: { kind: "done", result: { launches: 0, outcome } }, blobs };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const outcome = { kind: "unavailable", reason: error.message } as const;
    return { outcome: { kind: "done", result: { launches: 0, outcome } } };
  }
}
