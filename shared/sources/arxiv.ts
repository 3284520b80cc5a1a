/** An arXiv paper: its TeX if there is any, since a PDF's text garbles formulas, and else its PDF. */
import { InputError } from "../base/errors.ts";
import type { Files } from "../base/files.ts";
import type { FetchedPage } from "../web/fetch.ts";
import { inflate, isTar, untar } from "./archive.ts";
import { download, isHtml, type Network, requireOk } from "./download.ts";
import { detectFormat, isPdf, looksLikeTex, oneFile } from "./formats.ts";

/** The source is private or absent. Any other failure may pass, and must not cost the TeX. */
const NO_SOURCE = [403, 404, 410];
/** TeX this short that has `\includepdf` only wraps a PDF. */
const MOST_WRAPPER_BYTES = 2_000;

export async function fetchArxiv(
  id: string,
  network: Network,
): Promise<{ page: FetchedPage; files: Files }> {
  const name = id.replace("/", "_");
  const source = await download(arxivUrl(`src/${id}`), network);
  if (!NO_SOURCE.includes(source.status)) {
    const files = await sourceFiles(name, requireOk(source));
    if (files) return { page: source, files };
  }
  const page = requireOk(await download(arxivUrl(`pdf/${id}`), network));
  return { page, files: oneFile(`${name}.pdf`, page.bytes) };
}

/** arXiv sends a gzipped tar, one gzipped file, or the PDF if that is all that the authors gave it. */
async function sourceFiles(name: string, page: FetchedPage): Promise<Files | undefined> {
  if (isHtml(page)) return undefined;
  const bytes = await inflate(page.url, page.bytes);
  if (isPdf(bytes)) return oneFile(`${name}.pdf`, bytes);
  if (!isTar(bytes)) return isPaper(bytes) ? oneFile(`${name}.tex`, bytes) : undefined;
  const files = await untar(page.url, bytes);
  const hasTex = [...files].some(
    ([path, file]) => detectFormat(path) === "tex" && isPaper(file.bytes),
  );
  return hasTex ? files : undefined;
}

function isPaper(bytes: Buffer): boolean {
  const isWrapper = bytes.length <= MOST_WRAPPER_BYTES && bytes.includes("\\includepdf");
  return looksLikeTex(bytes) && !isWrapper && bytes.toString("latin1", 0, 4) !== "%!PS";
}

function arxivUrl(path: string): URL {
  const base = process.env.PAWL_ARXIV_URL || "https://arxiv.org";
  const url = URL.parse(`${base.replace(/\/+$/, "")}/${path}`);
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  throw new InputError(
    "PAWL_ARXIV_URL must be an http or https URL with no user name or password, like https://arxiv.org.",
  );
}
