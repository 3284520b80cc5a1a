/** `ledger.jsonl`: the database's lines again, for tail, grep and jq. It trails the database. */
import {
  appendFileSync,
  closeSync,
  existsSync,
  openSync,
  readSync,
  renameSync,
  writeFileSync,
} from "node:fs";
import type { Row } from "./ledger.ts";

const CHUNK_BYTES = 1 << 20;
const BATCH_LINES = 1_000;

export function appendMirror(path: string, lines: readonly string[]): void {
  if (lines.length > 0) appendFileSync(path, `${lines.join("\n")}\n`);
}

export function rewriteMirror(path: string, rows: Iterable<Row>): void {
  const draft = `${path}.new`;
  writeFileSync(draft, "");
  const batch: string[] = [];
  for (const { line } of rows) {
    if (batch.push(line) === BATCH_LINES) appendMirror(draft, batch.splice(0));
  }
  appendMirror(draft, batch);
  renameSync(draft, path);
}

/** Each line with its newline, so that a torn last line differs from a whole one. */
export function* readMirror(path: string): Generator<string, undefined> {
  if (!existsSync(path)) return;
  const file = openSync(path, "r");
  try {
    const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
    const chunk = Buffer.alloc(CHUNK_BYTES);
    let rest = "";
    for (let size = readSync(file, chunk); size > 0; size = readSync(file, chunk)) {
      rest += decoder.decode(chunk.subarray(0, size), { stream: true });
      for (let end = rest.indexOf("\n") + 1; end > 0; end = rest.indexOf("\n") + 1) {
        yield rest.slice(0, end);
        rest = rest.slice(end);
      }
    }
    rest += decoder.decode();
    if (rest) yield rest;
  } finally {
    closeSync(file);
  }
}
