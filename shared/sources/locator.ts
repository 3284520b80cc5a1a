/** What a locator names, judged from its spelling alone. */
import { fileURLToPath } from "node:url";
import { InputError } from "../base/errors.ts";

export type Place = { kind: "path"; path: string } | { kind: "url"; url: URL };
export type Locator =
  Place | { kind: "arxiv"; id: string } | { kind: "repository"; place: Place; commit: string };

const WEB = /^https?:\/\//i;
const OTHER_SCHEME = /^[a-z][a-z\d+.-]*:(\/\/|:)|^[\w.-]+@[\w.-]+:/i;
const PINNED = /^(.+)#([\da-f]{40})$/is;
const UNPINNED = /\.git\/?(#.*)?$/is;
const ARXIV_URL =
  /^(?:https?:\/\/)?(?:www\.|export\.)?arxiv\.org\/(?:abs|pdf|src|e-print)\/([^?#]+?)(?:\.pdf)?\/?(?:[?#].*)?$/i;
const ARXIV_PREFIX = /^arxiv:\s*/i;
/** A citation may add a subject, as in `math.GT/0309136` or `2501.01234 [hep-th]`. It is no part of the id. */
const ARXIV_ID =
  /^(?:(\d\d(?:0[1-9]|1[0-2])\.\d{4,5})|([a-z]+(?:-[a-z]+)?)(?:\.[A-Za-z-]+)?(\/\d\d(?:0[1-9]|1[0-2])\d{3}))(v\d+)?(?: +\[[\w.-]+\])?$/;

export const HOW_TO_PIN =
  "Pin a repository as URL_OR_PATH#COMMIT, with all 40 digits that `git rev-parse HEAD` prints.";

/** Whether mirroring it needs the network. */
export function isRemote(locator: string): boolean {
  const text = locator.trim();
  return WEB.test(text) || parseArxivId(text) !== undefined;
}

/** Throws an `InputError` if it is no locator. A file named like an arXiv id needs `./` before it. */
export function parseLocator(locator: string): Locator {
  const text = locator.trim();
  const id = parseArxivId(text);
  if (id) return { kind: "arxiv", id };
  if (ARXIV_PREFIX.test(text)) {
    throw new InputError(
      `${text} is not an arXiv id. Write it like 2501.01234, 2501.01234v2 or hep-th/9901001.`,
    );
  }
  const [, repository, commit] = PINNED.exec(text) ?? [];
  const place = parsePlace(repository ?? text);
  if (commit) return { kind: "repository", place, commit: commit.toLowerCase() };
  if (UNPINNED.test(text)) throw new InputError(`${text} names no full commit. ${HOW_TO_PIN}`);
  return place;
}

function parseArxivId(text: string): string | undefined {
  const bare = ARXIV_URL.exec(text)?.[1] ?? text.replace(ARXIV_PREFIX, "");
  return ARXIV_ID.exec(bare)?.slice(1).join("");
}

function parsePlace(text: string): Place {
  const url = URL.parse(text);
  // The messages below quote the locator, so this one comes first.
  if (url?.password || (url?.username && WEB.test(text))) {
    throw new InputError(
      `The URL for ${url.host} holds a user name or password, which are never sent. ` +
        "Download the source yourself and give its path.",
    );
  }
  if (url && WEB.test(text)) return { kind: "url", url };
  const isFileUrl = url?.protocol === "file:" && !url.host && !/%(2f|00)/i.test(url.pathname);
  try {
    if (isFileUrl) return { kind: "path", path: fileURLToPath(url) };
  } catch {
    throw new InputError(`${text} has a % that spells no character. Write a plain one as %25.`);
  }
  if (text && !OTHER_SCHEME.test(text) && !text.includes("\0")) return { kind: "path", path: text };
  throw new InputError(
    `${JSON.stringify(text)} names no source. ` +
      "Give a file, a folder, an arXiv id, an http or https URL, or REPOSITORY#COMMIT.",
  );
}
