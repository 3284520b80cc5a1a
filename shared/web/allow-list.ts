/** The allow-list for research: which URLs a run's agents may have fetched for them. */
import { InputError } from "../base/errors.ts";

export interface Source {
  /** The entry as it was typed. */
  text: string;
  /** A lower-case name, or an address as a URL spells it. */
  host: string;
  /** Stands for every name under `host`, but not for `host` itself. */
  isWildcard: boolean;
  protocols: string[];
  /** Empty for the protocol's own. */
  port: string;
  /** Has no slash at its end, and is empty for a whole site. */
  path: string;
}

const EXAMPLES = "Write it like arxiv.org, *.python.org or https://example.com/docs/.";
const ENTRY = /^(?:([a-z][a-z\d+.-]*):\/\/)?(\*\.)?(.*?)(?:\/\*{1,2})?$/is;

/** Throws an `InputError` if the text is no entry. */
export function parseSource(typed: string): Source {
  const text = typed.trim();
  const refuse = (why: string): never => {
    throw new InputError(`The source "${text}" ${why}. ${EXAMPLES}`);
  };
  const [, scheme = "http", star, rest = ""] = ENTRY.exec(text) ?? [];
  if (!/^https?$/i.test(scheme)) refuse("must use http or https");
  if (rest.includes("*")) refuse("may have * only as the first part of a name");
  if (/[?#]/.test(rest)) refuse("may have a path, but no query or fragment");
  const url = /^[/\\.]|[\s,]/.test(rest) ? null : URL.parse(`${scheme}://${rest}`);
  if (!url) return refuse("is not a host or a URL");
  if (url.username || url.password) {
    throw new InputError(
      `The source for ${url.host} may not hold a user name or password. Remove it.`,
    );
  }
  const host = normalHost(url);
  if (host.split(".").includes("")) refuse("is not a host or a URL");
  if (star && isAddress(host)) refuse("has * before an address");
  // Sites move plain requests to https, so an entry that allows http allows that move too.
  const mayMove = url.protocol === "http:" && (url.port === "" || !text.includes("://"));
  const protocols = mayMove ? ["http:", "https:"] : [url.protocol];
  const path = url.pathname.replace(/\/+$/, "");
  return { text, host, isWildcard: star !== undefined, protocols, port: url.port, path };
}

export function isAllowed(target: string | URL, sources: readonly Source[]): boolean {
  const url = URL.parse(String(target));
  if (!url || url.username || url.password) return false;
  const host = normalHost(url);
  const ownPort = url.protocol === "https:" ? "443" : "80";
  return sources.some(
    (source) =>
      source.protocols.includes(url.protocol) &&
      (source.isWildcard ? host.endsWith(`.${source.host}`) : host === source.host) &&
      (source.port || ownPort) === (url.port || ownPort) &&
      isUnder(url.pathname, source.path),
  );
}

/** The entry that a search template stands for: its origin. Throws an `InputError` on a bad one. */
export function searchSource(template: string): Source {
  const [url, other] = ["a", "b"].map((query) => URL.parse(searchUrl(template, query)));
  const isWeb = url && /^https?:$/.test(url.protocol) && !url.username && !url.password;
  const requestOf = (of: URL): string => of.pathname + of.search;
  if (!isWeb || url.origin !== other?.origin || requestOf(url) === requestOf(other)) {
    throw new InputError(
      "The search URL must use http or https, hold no user name or password, and have {query} " +
        "in its path or query. Write it like https://example.com/search?q={query}.",
    );
  }
  return parseSource(url.origin);
}

export function searchUrl(template: string, query: string): string {
  return template.replaceAll("{query}", encodeURIComponent(query.toWellFormed()));
}

/** A dot at the end of a name changes nothing. */
function normalHost(url: URL): string {
  return url.hostname.replace(/\.$/, "");
}

function isAddress(host: string): boolean {
  return /^(\[.*\]|[\d.]+)$/.test(host);
}

/** `URL` has resolved plain `..`. This refuses the spellings that only a server would resolve. */
function isUnder(path: string, prefix: string): boolean {
  if (prefix === "") return true;
  if (path !== prefix && !path.startsWith(`${prefix}/`)) return false;
  try {
    const rest = decodeURIComponent(path.slice(prefix.length)).normalize("NFKC");
    return !/[/\\]\s*\.\.|%(u|[\da-f]{2})|\p{Cc}/iu.test(rest);
  } catch {
    // Not UTF-8, which lenient servers read as dots and slashes.
    return false;
  }
}
