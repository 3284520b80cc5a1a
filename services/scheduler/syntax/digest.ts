/** Parses one file and hashes its syntax. The parser and each grammar are loaded on first need. */
import { isUtf8 } from "node:buffer";
import { createRequire } from "node:module";
import type * as TreeSitter from "web-tree-sitter";
import { sha256 } from "../../../shared/base/files.ts";
import type { Language } from "./languages.ts";
import { listTokens } from "./tokens.ts";

/** Control characters and odd line ends, on which grammars and compilers disagree. */
const ODD = /[^\P{Cc}\t\r\n]|[\u2028\u2029]|\r(?!\n)/u;
/**
 * The parser reports after each hundred steps. Counting those, not time, bounds an ambiguous
 * parse in a way that gives the same shape on every machine.
 */
const MOST_REPORTS = 20_000;

let runtime: Promise<typeof TreeSitter> | undefined;
const parsers = new Map<string, Promise<TreeSitter.Parser>>();

/** Undefined when the tree cannot be trusted to hold all that the file means. */
export async function syntaxDigest(bytes: Buffer, language: Language): Promise<string | undefined> {
  if (!isUtf8(bytes)) return undefined;
  const text = bytes.toString();
  if (ODD.test(text) || language.opaque?.test(text)) return undefined;
  const parser = await parserFor(language.grammar);
  let reports = 0;
  // A parse that was given up would otherwise be resumed.
  parser.reset();
  const tree = parser.parse(language.disguise?.(text) ?? text, null, {
    progressCallback: ({ hasError }) => hasError || ++reports > MOST_REPORTS,
  });
  if (!tree) return undefined;
  try {
    if (tree.rootNode.hasError) return undefined;
    const tokens = listTokens(tree, text, language);
    const layout = language.layout(tokens);
    const rows = tokens.map(({ nesting, text }) => [nesting, text]);
    return layout && sha256(JSON.stringify([rows, layout]));
  } finally {
    tree.delete();
  }
}

function parserFor(grammar: string): Promise<TreeSitter.Parser> {
  const parser = parsers.get(grammar) ?? load(grammar);
  parsers.set(grammar, parser);
  return parser;
}

async function load(grammar: string): Promise<TreeSitter.Parser> {
  runtime ??= import("web-tree-sitter").then(async (module) => {
    await module.Parser.init();
    return module;
  });
  const { Parser, Language } = await runtime;
  const wasm = `@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`;
  return new Parser().setLanguage(
    await Language.load(createRequire(import.meta.url).resolve(wasm)),
  );
}
