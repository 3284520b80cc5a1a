/** A fetched page as text that a model can read. */
import { decodeBuffer } from "encoding-sniffer";
import { convert, type FormatCallback } from "html-to-text";
import type { FetchedPage } from "./fetch.ts";

const HTML = /^(text\/html|application\/xhtml\+xml)$/;
const XML = /[/+]xml$/;
const TEXT =
  /^text\/|[/+](json|yaml)$|^application\/(x-)?(ndjson|javascript|markdown|toml|yaml|bibtex|tex|sh)$/;
/** The converter recurses, so what is nested deeper than this is left out. */
const MOST_DEPTH = 200;
/** What making a link absolute may add to it. A long base must not multiply the page's size. */
const MOST_BASE_CHARS = 300;
const BYTE_ORDER_MARK_BYTES = 3;

/** For a type that holds no text, a note in brackets that says so. */
export function pageText({
  bytes,
  contentType,
  finalUrl,
}: Pick<FetchedPage, "bytes" | "contentType" | "finalUrl">): string {
  const type = contentType.replace(/;.*/, "").trim().toLowerCase();
  const isMarkup = HTML.test(type) || XML.test(type);
  if (!isMarkup && !TEXT.test(type)) {
    const what = `${bytes.length} bytes of ${type || "an undeclared type"}`;
    return `[This page is ${what}, which cannot be read as text. Look for an HTML or text version.]`;
  }
  const text = decodeBuffer(bytes, {
    transportLayerEncodingLabel: /;\s*charset="?([^";\s]+)/i.exec(contentType)?.[1],
    defaultEncoding: "utf-8",
    // Only markup declares its own encoding. Other text may merely quote a declaration.
    maxBytes: isMarkup ? 1024 : BYTE_ORDER_MARK_BYTES,
  });
  return HTML.test(type) ? readable(text, finalUrl) : text;
}

function readable(html: string, base: string): string {
  const pathRewrite = (href: string): string => {
    const absolute = URL.parse(href, base)?.href ?? href;
    return absolute.length - href.length > MOST_BASE_CHARS ? href : absolute;
  };
  const all = (names: string, format: string, options = {}) =>
    names.split(" ").map((selector) => ({ selector, format, options }));
  return convert(html, {
    wordwrap: false,
    limits: { maxDepth: MOST_DEPTH },
    formatters: { cell, altText },
    selectors: [
      ...all("a", "anchor", { pathRewrite, hideLinkHrefIfSameAsText: true }),
      ...all('a[href^="mailto:"] a[href^="javascript:"] a[href^="data:"]', "inline"),
      ...all("h1 h2 h3 h4 h5 h6", "heading", { uppercase: false }),
      ...all("title tr dt dd caption figcaption", "block", {
        leadingLineBreaks: 1,
        trailingLineBreaks: 1,
      }),
      ...all("td th", "cell"),
      ...all("img math[alttext]", "altText"),
      ...all("svg template", "skip"),
    ],
  });
}

/** The library's own tables pad every cell, which costs tokens and has no bound. */
const cell: FormatCallback = (element, walk, builder) => {
  walk(element.children, builder);
  builder.addInline(" | ");
};

/** arXiv and Wikipedia put a formula's TeX here. */
const altText: FormatCallback = ({ attribs }, _walk, builder) => {
  builder.addInline(attribs?.alt ?? attribs?.alttext ?? "");
};
