/** Flattens a syntax tree into tokens. Only blanks and plain comments are left out of their text. */
import type { Node, Tree } from "web-tree-sitter";

export interface Token {
  /** The nodes that end and begin between the previous token and this one. */
  nesting: string;
  /** The blanks before it. A comment leaves a space, or a newline if it spans lines. */
  gap: string;
  text: string;
  /** The type of the node that holds it. */
  parent: string | undefined;
  isDirective: boolean;
}

export interface CommentRules {
  /** Comments that count as code in this language, beyond those that do in all. */
  directive?: RegExp;
  /** Whether `#` or `/*` is part of a word unless a blank comes before it. */
  isCommentSpaced?: boolean;
  /** Whether a comment that spans lines leaves no newline, as a preprocessor has it. */
  isCommentOneSpace?: boolean;
  hasDocstrings?: boolean;
}

/** Nodes that are taken whole, because blanks inside them are data. */
const VERBATIM =
  /^(?!concatenated_string$).*string|regex|heredoc|^(char(acter)?|rune)_literal$|^template_literal_type$|^jsx_(self_closing_)?element$|^preproc_(def|function_def|call|arg)$|^(character|expansion|subshell|delimited_symbol|symbol_array|shell_command_expression|nowdoc)$/;
const COMMENT = /^((line|block)_)?comment$/;
/** Comments that Pawl, a compiler, a type checker or a linter acts on. */
const DIRECTIVE =
  /^#!|EVOLVE-BLOCK|-\*-|^\W*(pragma|noqa|nolint|nosec|clang-format|eslint|biome-ignore|prettier-ignore|shellcheck|falls?[ -]?thr(ough|u))/i;
const BLANK = /^[ \t\r\n]*$/;

/** The last token has no text, and stands for the end of the file. */
export function listTokens(tree: Tree, source: string, rules: CommentRules): Token[] {
  const tokens: Token[] = [];
  const open: string[] = [];
  let nesting = "";
  let gap = "";
  let offset = 0;

  const push = (text: string, isDirective = false): void => {
    tokens.push({ nesting, gap, text, parent: open.at(-1), isDirective });
    nesting = "";
    gap = "";
  };
  /** Grammars leave some text out of every leaf, so what lies between leaves is read too. */
  const readTo = (end: number): void => {
    const text = source.slice(offset, end);
    // A backslash escapes the blank after it.
    for (const part of text.includes("\\") ? [text] : text.split(/([ \t\r\n]+)/)) {
      if (BLANK.test(part)) gap += part;
      else push(part);
    }
    offset = Math.max(offset, end);
  };

  const cursor = tree.walk();
  /** Reads the node at the cursor, and says whether the cursor went down into it. */
  const visit = (): boolean => {
    const { nodeType: type, startIndex: start } = cursor;
    const isComment = COMMENT.test(type);
    const isStatement = rules.hasDocstrings && type === "expression_statement";
    const mayBeDocstring = isStatement && /^[ru]?["']/i.test(source.slice(start, start + 2));
    const docstring = mayBeDocstring ? docstringRole(cursor.currentNode, source) : undefined;
    if (!isComment && !docstring && !VERBATIM.test(type) && cursor.gotoFirstChild()) {
      nesting += `(${type} `;
      open.push(type);
      return true;
    }
    readTo(start);
    const whole = source.slice(offset, cursor.endIndex);
    // A preprocessor line's node takes in the blank lines after it.
    const text = type.startsWith("preproc_") ? whole.trimEnd() : whole;
    offset += text.length;
    if (docstring === "body") push('"""');
    else if (docstring) gap += " ";
    else if (isComment) {
      const isInWord = rules.isCommentSpaced && start > 0 && gap === "";
      if (isInWord || DIRECTIVE.test(text) || rules.directive?.test(text)) push(text, true);
      else gap += text.includes("\n") && !rules.isCommentOneSpace ? "\n" : " ";
    } else if (BLANK.test(text) && !cursor.nodeIsNamed) gap += text;
    else {
      nesting += type;
      push(text);
    }
    return false;
  };

  try {
    // A loop, since a tree can be deeper than the call stack.
    for (let isOver = false; !isOver; ) {
      if (visit()) continue;
      while (!isOver && !cursor.gotoNextSibling()) {
        isOver = !cursor.gotoParent();
        if (open.pop()) nesting += ")";
      }
    }
  } finally {
    cursor.delete();
  }
  readTo(source.length);
  push("");
  return tokens;
}

/** A docstring is a `comment`, unless it is a whole `body`, which could not be left out. */
function docstringRole(statement: Node, source: string): "comment" | "body" | undefined {
  const { parent, firstChild: string } = statement;
  const owner = parent?.type === "block" ? parent.parent : parent;
  if (!/^(module|(function|class)_definition)$/.test(owner?.type ?? "")) return undefined;
  if (statement.childCount !== 1 || string?.type !== "string") return undefined;
  if (neighbour(statement, "previousSibling")) return undefined;
  // Doctests are run, and these escapes can be syntax errors.
  if (/>>>|\\[NUux]|EVOLVE-BLOCK|^\w?(?!'''|""")["'].*\n/.test(string.text)) return undefined;
  const next = neighbour(statement, "nextSibling");
  if (!next) return "body";
  const marginOf = ({ startIndex }: Node): string =>
    source.slice(source.lastIndexOf("\n", startIndex) + 1, startIndex);
  return marginOf(statement) === marginOf(next) ? "comment" : undefined;
}

function neighbour(node: Node, side: "previousSibling" | "nextSibling"): Node | null {
  let other = node[side];
  while (other?.type === "comment") other = other[side];
  return other;
}
