/**
 * All YAML is read here, so that no reader can be made to exhaust memory. The library is some 70
 * modules and every command loads this file, so it waits for its first use.
 */
import { createRequire } from "node:module";
import type * as Yaml from "yaml";
import { LimitError } from "../base/errors.ts";

const require = createRequire(import.meta.url);
const library = (): typeof Yaml => require("yaml");

const MOST_DEPTH = 100;
/** The library takes time in the square of this number to resolve them. */
const MOST_ANCHORS_AND_ALIASES = 30_000;
/** How large a document may be with each alias written out, in characters. */
const EXPANDED = { least: 2 ** 20, timesText: 50, most: 2 ** 26, perValue: 16 };

type Options = Yaml.ParseOptions & Yaml.DocumentOptions & Yaml.SchemaOptions;

/** The document is too deep or too large to read. The message names the cause and the fix. */
export class YamlLimitError extends LimitError {
  readonly line: number;

  constructor(text: string, offset: number, message: string) {
    super(message);
    this.line = text.slice(0, offset).split("\n").length;
  }
}

export const stringify = ((...args: Parameters<typeof Yaml.stringify>) =>
  library().stringify(...args)) as typeof Yaml.stringify;

/** Throws the first fault in the text. */
export function parse(text: string, options: Options & Yaml.ToJSOptions = {}): unknown {
  const document = parseDocument(text, options);
  const [error] = document.errors;
  if (error) throw error;
  return toData(document, options);
}

/** Throws a `YamlLimitError`. Faults of syntax are left in the document's `errors`. */
export function parseDocument(text: string, options: Options = {}): Yaml.Document {
  checkNesting(text);
  const document = library().parseDocument(text, options);
  checkAliases(text, document);
  return document;
}

/** The library's own count of aliases is off: it misses those of empty lists, and `checkAliases` does not. */
export function toData(document: Yaml.Document, options: Yaml.ToJSOptions = {}): unknown {
  return document.toJS({ maxAliasCount: -1, ...options });
}

/** The parser is fed one token at a time, so that it is stopped before it has built anything large. */
function checkNesting(text: string): void {
  const { Lexer, Parser } = library();
  const parser = new Parser();
  for (const token of new Lexer().lex(text)) {
    Array.from(parser.next(token));
    // Besides the open lists and mappings, the stack holds the document and one scalar.
    if (parser.stack.length > MOST_DEPTH + 2) throw tooDeep(text, parser.offset);
  }
}

function tooDeep(text: string, offset: number): YamlLimitError {
  const message = `it is nested more than ${MOST_DEPTH} levels deep. Flatten it, or close an open bracket`;
  return new YamlLimitError(text, offset, message);
}

interface Extent {
  chars: number;
  depth: number;
}

/** Measures the document as it would be with every alias written out, without writing any out. */
function checkAliases(text: string, document: Yaml.Document): void {
  const { isAlias, isCollection, isNode, isPair, isScalar } = library();
  const room = Math.min(EXPANDED.most, EXPANDED.least + EXPANDED.timesText * text.length);
  const anchors = new Map<string, Extent>();
  const open = new Set<Extent>();
  const used = { chars: 0, marks: 0 };

  const measure = (node: unknown, level: number): Extent => {
    const extent = { chars: EXPANDED.perValue, depth: 0 };
    if (!isNode(node)) return extent;
    const offset = node.range?.[0] ?? 0;
    if ((isAlias(node) || node.anchor) && ++used.marks > MOST_ANCHORS_AND_ALIASES) {
      const message = `it has more than ${MOST_ANCHORS_AND_ALIASES} anchors and aliases. Write some of the values out`;
      throw new YamlLimitError(text, offset, message);
    }
    if (isAlias(node)) {
      const named = anchors.get(node.source) ?? extent;
      if (open.has(named))
        throw new YamlLimitError(text, offset, "a value holds an alias of itself. Write it out");
      used.chars += named.chars;
      if (level + named.depth > MOST_DEPTH) throw tooDeep(text, offset);
      if (used.chars <= room) return named;
      const message = "its aliases repeat too much to be read. Use fewer aliases of aliases";
      throw new YamlLimitError(text, offset, message);
    }
    if (node.anchor) anchors.set(node.anchor, extent);
    if (isScalar(node)) extent.chars += node.source?.length ?? 0;
    const children = isCollection(node)
      ? node.items.flatMap((item) => (isPair(item) ? [item.key, item.value] : [item]))
      : [];
    open.add(extent);
    for (const child of children) {
      const { chars, depth } = measure(child, level + 1);
      extent.chars += chars;
      extent.depth = Math.max(extent.depth, depth + 1);
    }
    open.delete(extent);
    return extent;
  };
  measure(document.contents, 0);
}
