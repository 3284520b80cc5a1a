/** The one way to the web: a bounded GET, with no credentials, of what the run allows. */
import { lookup } from "node:dns/promises";
import { Agent, fetch, type Response } from "undici";
import { errorMessage } from "../base/errors.ts";
import { limits } from "../base/limits.ts";
import { listed } from "../base/text.ts";
import type { Provenance } from "../events/events.ts";
import { AddressError, guardedLookup, type Resolve } from "./addresses.ts";
import { isAllowed, type Source, searchSource, searchUrl } from "./allow-list.ts";

/** Any answer from a server, a 404 included. */
export interface FetchedPage {
  kind: "fetched";
  url: string;
  finalUrl: string;
  status: number;
  /** The header as it was sent, or empty. */
  contentType: string;
  /** Decompressed, but not decoded. */
  bytes: Buffer;
  isTruncated: boolean;
}

/** `refused` is this run's rules saying no, so asking again cannot help. */
export type Page = FetchedPage | { kind: "refused" | "failed"; url: string; reason: string };

export interface FetchOptions {
  bytes?: number;
  timeoutMs?: number;
  resolve?: Resolve;
}

const REDIRECTS = [301, 302, 303, 307, 308];
const HEADERS = { "user-agent": "pawl", accept: "*/*" };

/** Rejects only when `signal` is aborted. */
export async function fetchPage(
  url: string,
  sources: readonly Source[],
  signal: AbortSignal,
  options: FetchOptions = {},
): Promise<Page> {
  const { bytes, timeoutMs, redirectCount, resolve } = {
    ...limits.fetch,
    resolve: lookup,
    ...options,
  };
  const deadline = AbortSignal.timeout(timeoutMs);
  // Never a proxy, which would resolve names out of the guard's sight.
  const dispatcher = new Agent({ connect: { lookup: guardedLookup(resolve) } });
  try {
    let target = URL.parse(url);
    for (let hop = 0; hop <= redirectCount; hop += 1) {
      const objection = objectionTo(target, sources);
      if (!target || objection) {
        const subject = hop === 0 ? "This" : "The page redirects, and its target";
        return { kind: "refused", url, reason: `${subject} ${objection}` };
      }
      const response = await fetch(target, {
        headers: HEADERS,
        redirect: "manual",
        credentials: "omit",
        dispatcher,
        signal: AbortSignal.any([signal, deadline]),
      });
      const { status, headers } = response;
      const location = headers.get("location");
      if (location === null || !REDIRECTS.includes(status)) {
        const contentType = headers.get("content-type") ?? "";
        const body = await readStart(response, bytes);
        return { kind: "fetched", url, finalUrl: response.url, status, contentType, ...body };
      }
      await response.body?.cancel();
      // Headers arrive as Latin-1, and servers send UTF-8.
      target = URL.parse(Buffer.from(location, "latin1").toString(), target.href);
    }
    return { kind: "failed", url, reason: `The page redirects more than ${redirectCount} times.` };
  } catch (error) {
    signal.throwIfAborted();
    const cause = error instanceof Error && error.cause ? error.cause : error;
    if (cause instanceof AddressError) return { kind: "refused", url, reason: cause.message };
    const why = deadline.aborted
      ? `it took more than ${timeoutMs / 1000} seconds`
      : errorMessage(cause instanceof AggregateError ? cause.errors[0] : cause);
    return { kind: "failed", url, reason: `The page could not be fetched: ${why}.` };
  } finally {
    await dispatcher.destroy();
  }
}

/** The template's origin is allowed for this one search. Throws an `InputError` on a bad template. */
export async function searchWeb(
  query: string,
  searchUrlTemplate: string,
  sources: readonly Source[],
  signal: AbortSignal,
  options: FetchOptions = {},
): Promise<Page> {
  const allowed = [...sources, searchSource(searchUrlTemplate)];
  return fetchPage(searchUrl(searchUrlTemplate, query), allowed, signal, options);
}

/** What the ledger keeps of a fetch, beside its bytes. */
export function toProvenance(page: Page): Provenance {
  const url = page.url.slice(0, limits.fetch.urlChars).toWellFormed();
  if (page.kind !== "fetched") return { url, error: page.reason };
  const { finalUrl, status, contentType } = page;
  return { url, finalUrl, status, contentType };
}

/** Why the URL may not be fetched, as words that follow "This". */
export function objectionTo(url: URL | null, sources: readonly Source[]): string | undefined {
  const { urlChars } = limits.fetch;
  if (!url || !/^https?:$/.test(url.protocol)) {
    return "is not a web URL: it must begin with https:// or http://.";
  }
  if (url.username || url.password)
    return "URL holds a user name or password, which are never sent.";
  if (url.href.length > urlChars) return `URL is longer than ${urlChars} characters.`;
  if (isAllowed(url, sources)) return undefined;
  const allowed = listed(sources.map(({ text }) => text)) || "none";
  return `URL, ${url.origin}${url.pathname}, is outside this run's sources, which are: ${allowed}.`;
}

async function readStart(
  response: Response,
  mostBytes: number,
): Promise<Pick<FetchedPage, "bytes" | "isTruncated">> {
  const chunks: Uint8Array[] = [];
  let total = 0;
  for await (const chunk of response.body ?? []) {
    chunks.push(chunk);
    total += chunk.length;
    if (total > mostBytes) break;
  }
  return {
    bytes: Buffer.concat(chunks, Math.min(total, mostBytes)),
    isTruncated: total > mostBytes,
  };
}
