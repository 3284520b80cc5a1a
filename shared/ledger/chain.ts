/**
 * An event as a line of JSON, the same in the database and the mirror. `hash` is the last key, and
 * is the SHA-256 of the line without it, so checking a line needs no canonical form.
 */

import { sha256 } from "../base/files.ts";
import { Draft, Envelope, type Event, parseOptions } from "../events/events.ts";

/** The chain's length and its last hash. */
export interface Head {
  length: number;
  hash: string;
}

export const EMPTY: Head = { length: 0, hash: "0".repeat(64) };

const suffixOf = (hash: string): string => `,"hash":"${hash}"}`;
const SUFFIX_CHARS = suffixOf(EMPTY.hash).length;

export function seal(unsealed: Draft & Omit<Event, "hash">): { line: string; hash: string } {
  const body = JSON.stringify(unsealed);
  const hash = sha256(body);
  return { line: body.slice(0, -1) + suffixOf(hash), hash };
}

export function parseLine(line: string): Event {
  const value = JSON.parse(line);
  const options = parseOptions(value?.seq);
  return Object.assign(Envelope.parse(value, options), Draft.parse(value, options));
}

/** The event that `line` holds if it rightly follows `head`, or else what is wrong with it. */
export function follow(head: Head, line: string): Event | string {
  if (!line.endsWith(suffixOf(sha256(`${line.slice(0, -SUFFIX_CHARS)}}`)))) {
    return "does not match its hash, so it was edited";
  }
  let event: Event;
  try {
    event = parseLine(line);
  } catch {
    return "is not a valid event";
  }
  if (event.seq !== head.length + 1) return `is missing: event ${event.seq} stands in its place`;
  if (event.prev !== head.hash) return "does not follow from the event before it";
  return event;
}
