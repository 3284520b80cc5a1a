const MiB = 1024 * 1024;

/** What mirroring one source may take. */
export const acquireLimits = {
  /** One download, or the packfile that git receives. */
  download: { bytes: 64 * MiB, timeoutMs: 120_000 },
  /** A local file or folder, or what an archive or a commit unpacks to. */
  mirror: { name: "a source", bytes: 128 * MiB, fileCount: 10_000 },
  /** The pages are each PDF's. The time and the heap are for all of a source's PDFs together. */
  pdf: { pageCount: 1_000, timeoutMs: 60_000, heapMiB: 1_024 },
  /** One HTML file. Converting it holds up the process. */
  htmlBytes: 16 * MiB,
} as const;
