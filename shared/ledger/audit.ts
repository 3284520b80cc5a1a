/** Checks a run's three records against each other: database, mirror and anchors. It only reads. */
import { errorMessage, InputError } from "../base/errors.ts";
import type { Event } from "../events/events.ts";
import { EMPTY, follow, type Head } from "./chain.ts";
import { runPaths } from "./directory.ts";
import { readAnchors } from "./history.ts";
import { LedgerReader } from "./ledger.ts";
import { readMirror } from "./mirror.ts";

export interface Break {
  record: "database" | "mirror" | "history";
  /** The first bad event's sequence number. */
  event: number;
  message: string;
}

export interface Audit {
  /** How far the database's chain is sound. */
  head: Head;
  anchors: number;
  /** The first break in each record, the database's first. */
  breaks: Break[];
}

export interface AuditOptions {
  /** While another process writes, the mirror may be a little behind this reading or ahead of it. */
  isLive: boolean;
  /** Sees each sound event in turn, so that a resume reads the ledger only once. */
  visit?: (event: Event) => void;
}

export async function audit(runDir: string, { isLive, visit }: AuditOptions): Promise<Audit> {
  const paths = runPaths(runDir);
  const found = new Map<Break["record"], Break>();
  const report = (record: Break["record"], event: number, text: string): void => {
    if (!found.has(record)) found.set(record, { record, event, message: `event ${event} ${text}` });
  };
  // Anchors are read first, so that each one is older than the database as it is then read.
  const anchors = await readAnchors(runDir).catch(() => []);
  if (anchors.length === 0)
    report("history", 1, "has no anchor: the git history is missing or unreadable");
  const anchored = new Map(anchors.map(({ length, hash }) => [length, hash]));

  const mirror = readMirror(paths.mirror);
  let head = EMPTY;
  let lastAnchored = 0;
  try {
    using ledger = new LedgerReader(paths.database);
    for (const row of ledger.rows()) {
      const event = follow(head, row.line);
      if (typeof event === "string") throw new Error(event);
      if (event.id !== row.id || event.seq !== row.seq)
        throw new Error("is filed under another id");
      const copy = mirror.next().value ?? "";
      const isBehind = !copy.endsWith("\n");
      if (isBehind && !isLive) report("mirror", event.seq, "is missing or cut short");
      if (!isBehind && copy.slice(0, -1) !== row.line)
        report("mirror", event.seq, "differs from the database");
      checkBlobs(ledger, event);
      if (anchored.has(event.seq) && anchored.get(event.seq) !== event.hash) {
        report(
          "database",
          lastAnchored + 1,
          `or one up to ${event.seq} was rewritten: git anchors another hash`,
        );
        break;
      }
      if (anchored.has(event.seq)) lastAnchored = event.seq;
      head = { length: event.seq, hash: event.hash };
      visit?.(event);
    }
  } catch (error) {
    if (error instanceof InputError) throw error;
    const isSqlite = error instanceof Error && "errcode" in error;
    report(
      "database",
      head.length + 1,
      `${isSqlite ? "cannot be read: " : ""}${errorMessage(error)}`,
    );
  }

  const next = head.length + 1;
  const extra = mirror.next().value;
  mirror.return(undefined);
  if (anchors.some(({ length }) => length >= next))
    report("database", next, "is missing, though git anchors it");
  if (head.length === 0) report("database", next, "is missing: the ledger is empty");
  if (extra !== undefined && !isLive && !found.has("database")) {
    // The mirror is written second, so a true successor there was once in the database too.
    if (typeof follow(head, extra.trimEnd()) === "string")
      report("mirror", next, "is not in the database");
    else report("database", next, "is missing, though the mirror has it");
  }
  const breaks = (["database", "history", "mirror"] as const).flatMap(
    (record) => found.get(record) ?? [],
  );
  return { head, anchors: anchors.length, breaks };
}

function checkBlobs(ledger: LedgerReader, event: Event): void {
  try {
    event.blobs?.forEach(ledger.readBlob);
  } catch (error) {
    throw new Error(`has lost its bytes: ${errorMessage(error)}`);
  }
}
