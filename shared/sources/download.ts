/** Whole documents from the web. */
import { posix } from "node:path";
import { unescape as percentDecode } from "node:querystring";
import { InputError } from "../base/errors.ts";
import type { Files } from "../base/files.ts";
import { formatBytes } from "../base/limits.ts";
import type { Provenance } from "../events/events.ts";
import type { Source } from "../web/allow-list.ts";
import { type FetchedPage, fetchPage, toProvenance } from "../web/fetch.ts";
import { detectFormat, isPdf, unpack } from "./formats.ts";
import { acquireLimits } from "./limits.ts";

export interface Network {
  /** The allow-list for a locator that leads to this URL. */
  sourcesFor(url: URL): Source[];
  signal: AbortSignal;
  onFetch(provenance: Provenance, bytes: Buffer | undefined): Promise<void> | void;
}

export const ALLOW_IT = "Add it to the run file's sources, or give a local copy.";
const OR_A_COPY = "Check the address, or give a local copy.";
const MOST_NAME_CHARS = 60;

/** Any complete answer, a 404 included. */
export async function download(url: URL, network: Network): Promise<FetchedPage> {
  const limit = acquireLimits.download;
  const page = await fetchPage(url.href, network.sourcesFor(url), network.signal, limit);
  const provenance = toProvenance(page);
  if (page.kind === "fetched" && !page.isTruncated) {
    await network.onFetch(provenance, page.bytes);
    return page;
  }
  const error = provenance.error ?? `It is larger than ${formatBytes(limit.bytes)}.`;
  await network.onFetch({ ...provenance, error }, undefined);
  const fix = page.kind === "refused" ? ALLOW_IT : OR_A_COPY;
  throw new InputError(`${provenance.url} cannot be mirrored. ${error} ${fix}`);
}

/** Only 200 is a whole document: 206 is part of one, and 202 is how some sites put off a robot. */
export function requireOk(page: FetchedPage): FetchedPage {
  if (page.status === 200) return page;
  throw new InputError(`${page.url} answered with status ${page.status}. ${OR_A_COPY}`);
}

export function isHtml({ contentType }: FetchedPage): boolean {
  return /^(text\/html|application\/xhtml\+xml)\b/i.test(contentType);
}

export function readCharset({ contentType }: FetchedPage): string | undefined {
  return /;\s*charset="?([^";\s]+)/i.exec(contentType)?.[1];
}

/** Named after the last part of the page's address. */
export function unpackDownload(page: FetchedPage): Promise<Files> {
  const last = percentDecode(posix.basename(new URL(page.finalUrl).pathname));
  const name = last.replace(/[^\w.-]+/g, "_").slice(-MOST_NAME_CHARS) || "index";
  // A page about `paper.md` is HTML. A page in place of `paper.pdf` is a login or an error.
  const isPage = isHtml(page) && !isPdf(page.bytes) && !/\.(pdf|tar|tgz|gz)$/i.test(name);
  if (isPage) return unpack(detectFormat(name) === "html" ? name : `${name}.html`, page.bytes);
  return unpack(name, page.bytes, extensionForType(page.contentType));
}

function extensionForType(contentType: string): string | undefined {
  if (/^\w+\/(x-)?(la)?tex\b/i.test(contentType)) return "tex";
  if (/^text\/(x-)?markdown\b/i.test(contentType)) return "md";
  return /^text\//i.test(contentType) ? "txt" : undefined;
}
