/** `status`, `search`, `ledger` and `audit`: commands on a run that another process may own. */

import { stringify } from "yaml";
import { InputError } from "../../shared/errors.ts";
import { Memory } from "../../shared/knowledge/memory.ts";
import { audit as auditRun } from "../../shared/ledger/audit.ts";
import type { Event } from "../../shared/ledger/events.ts";
import { LedgerReader } from "../../shared/ledger/ledger.ts";
import { findRun, isOwned, runPaths } from "../../shared/run/directory.ts";
import { listed, plural } from "../../shared/text.ts";
import { type Result, say } from "../output.ts";
import { nextStep, readState, summaryResult } from "../summary.ts";

interface Options {
  runsDir: string;
}

const DETAIL_CHARS = 140;

export function status(id: string, { runsDir }: Options): Result {
  const dir = findRun(id, runsDir);
  const isLive = isOwned(dir);
  const state = readState(dir);
  const result = summaryResult(state, dir, isLive);
  if (["interrupted", "stopped", "paused"].includes(result.json.status))
    say(nextStep(result.json, state));
  return result;
}

export function search(
  id: string,
  words: string[],
  { runsDir, limit }: Options & { limit: number },
): Result {
  const dir = findRun(id, runsDir);
  const state = readState(dir);
  using ledger = new LedgerReader(runPaths(dir).database);
  using memory = new Memory(state, ledger.readBlob);
  const hits = memory.search(words.join(" "), limit);
  if (hits.length === 0) say("Nothing in this run matches.");
  const lines = hits.map(({ title, text }) =>
    `${title}\n${text.replace(/^(?=.)/gm, "    ")}`.trimEnd(),
  );
  return { json: hits, lines };
}

export function ledger(
  id: string,
  { runsDir, transcript }: Options & { transcript?: string },
): Result {
  const dir = findRun(id, runsDir);
  const { database } = runPaths(dir);
  // Read through once first: a fault half way would otherwise cut the JSON short.
  readState(dir);
  if (transcript !== undefined) return transcriptOf(database, transcript);
  function* events(): Generator<Event> {
    using reader = new LedgerReader(database);
    yield* reader.events();
  }
  return { json: events(), lines: events().map(describe) };
}

function transcriptOf(database: string, attemptId: string): Result {
  using reader = new LedgerReader(database);
  const entries = [...reader.events()].flatMap((event) => {
    if (event.type === "attempt.started" && event.pack)
      return [{ attemptId: event.attemptId, from: "pack", blob: event.pack }];
    return event.type === "message.recorded"
      ? [{ attemptId: event.attemptId, from: event.from, blob: event.content }]
      : [];
  });
  const messages = entries
    .filter((entry) => entry.attemptId === attemptId)
    .map(({ from, blob }) => ({ from, content: JSON.parse(reader.readBlob(blob).toString()) }));
  if (messages.length === 0) {
    throw new InputError(
      `no coder's attempt is named ${attemptId}. There are: ${listed([...new Set(entries.map((entry) => entry.attemptId))])}`,
    );
  }
  return {
    json: messages,
    lines: messages.map(
      ({ from, content }) => `--- ${from}\n${stringify(content, { lineWidth: 0 })}`,
    ),
  };
}

function describe({ seq, at, type, id: _, prev: _p, hash: _h, blobs: _b, ...rest }: Event): string {
  const details = Object.entries(rest)
    .map(([key, value]) => `${key}=${JSON.stringify(value)}`)
    .join(" ")
    .replace(/"([0-9a-f]{12})[0-9a-f]{52}"/g, "$1")
    .replace(/"([\w.-]+)"/g, "$1");
  const short =
    details.length > DETAIL_CHARS ? `${details.slice(0, DETAIL_CHARS).toWellFormed()}…` : details;
  return `${String(seq).padStart(5)}  ${at.slice(0, 19)}Z  ${type.padEnd(21)}  ${short}`;
}

export async function audit(id: string, { runsDir }: Options): Promise<Result> {
  const dir = findRun(id, runsDir);
  const { head, anchors, breaks } = await auditRun(dir, { isLive: isOwned(dir) });
  const ok = breaks.length === 0;
  const lines = breaks.map(({ record, message }) => `broken ${record}: ${message}`);
  if (ok)
    lines.push(
      `ok: ${plural(head.length, "event")}, ${plural(anchors, "anchor")}, head ${head.hash}`,
    );
  if (breaks[0]?.record === "mirror")
    lines.push('The database is sound: "pawl resume" rewrites the mirror from it.');
  return {
    json: { ok, events: head.length, head: head.hash, anchors, breaks },
    lines,
    exitCode: ok ? 0 : 1,
  };
}
