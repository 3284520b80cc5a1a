/**
 * The part of a file's layout that its language gives meaning to. The tree is not enough: grammars
 * accept misplaced newlines and indents that compilers refuse, and a repair must not pass for a
 * repeat of the broken file.
 */
import type { Token } from "./tokens.ts";

/** One mark for each token, or undefined if the layout is not understood. */
export type Layout = (tokens: readonly Token[]) => string[] | undefined;

/** Neighbouring characters that a compiler may read as one token where the grammar reads two. */
const FUSED = /^(\w[\w"']|["']\w|\d\.|([-+&|<:/])\2|\/\*)$/;
/** In C, `0x1e+2` is one malformed number. */
const OPEN_EXPONENT = /^0x\w*e[-+]$/i;
/** Words after which, and tokens before which, a newline ends a JavaScript or TypeScript statement. */
const JS_BEFORE =
  /^(return|throw|yield|break|continue|async|await|using|type|declare|abstract|namespace|module|interface|get|set|static|accessor|readonly|public|private|protected|override)$/;
const JS_AFTER = /^(\+\+|--|=>|!|as|satisfies|is|extends)$/;

const isFused = (text: string): boolean => FUSED.test(text.slice(-2)) || OPEN_EXPONENT.test(text);
const breaksLine = ({ gap }: Token): boolean => gap.includes("\n");

/** A layout in which a newline counts only where `counts` says so, or next to a directive. */
function newlines(counts: (before: Token, token: Token) => boolean): Layout {
  return (tokens) =>
    tokens.map((token, index) => {
      const before = tokens[index - 1];
      // `#!` means something only as the first bytes of a file.
      if (!before) return token.text.startsWith("#!") ? token.gap : "";
      if (token === tokens.at(-1)) return "";
      if (!token.gap) return isFused(before.text + token.text[0]) ? "fused" : "";
      const isKept = before.isDirective || token.isDirective || counts(before, token);
      return isKept && breaksLine(token) ? "\n" : "";
    });
}

export const freeForm: Layout = newlines(() => false);

export const javascript: Layout = newlines(
  (before, token) => JS_BEFORE.test(before.text) || JS_AFTER.test(token.text),
);

/** Go puts a semicolon at the end of a line that could end a statement. */
export const go: Layout = (tokens) =>
  newlines((before, token) => {
    const endsBlock = token.text === "}" && token.parent === "block";
    return !endsBlock && /[^-+*/%&|^<>=!:,.;([{]$|^(\+\+|--)$/.test(before.text);
  })(tokens)?.map((mark, index) => {
    // Its directives depend on their column, and on blank lines around them.
    const [before, token] = [tokens[index - 1], tokens[index]];
    return token && (before?.isDirective || token.isDirective) ? token.gap : mark;
  });

/** A preprocessor line begins and ends at a newline. */
export const preprocessed: Layout = (tokens) => {
  const edges = new Set<Token>();
  let isInside = false;
  for (const token of tokens) {
    const isStart = token.text.startsWith("#");
    if (isStart || (isInside && breaksLine(token))) edges.add(token);
    isInside = isStart || (isInside && !breaksLine(token));
  }
  return newlines((_, token) => edges.has(token))(tokens);
};

/** Whether there is a space or a newline always counts; how many of them does not. */
export const spaced: Layout = (tokens) =>
  tokens.map((token, index) => {
    if (index === 0) return token.text.startsWith("#!") ? token.gap : "";
    if (index === tokens.length - 1) return "";
    return breaksLine(token) ? "\n" : token.gap && " ";
  });

/** Each logical line's depth, found as Python's own tokenizer finds it. */
export const indented: Layout = (tokens) => {
  const marks = freeForm(tokens) ?? [];
  const margins = [""];
  let brackets = 0;
  let isAtStart = true;
  for (const [index, token] of tokens.slice(0, -1).entries()) {
    if (token.isDirective) continue;
    if (brackets === 0 && (isAtStart || breaksLine(token))) {
      const margin = token.gap.slice(token.gap.lastIndexOf("\n") + 1);
      if (!margins.includes(margin)) {
        if (!margin.startsWith(margins.at(-1) ?? "")) return undefined;
        margins.push(margin);
      }
      margins.length = margins.indexOf(margin) + 1;
      marks[index] = `depth ${margins.length}`;
    }
    isAtStart = false;
    if (/^[([{]$/.test(token.text)) brackets += 1;
    if (/^[)\]}]$/.test(token.text)) brackets -= 1;
  }
  return marks;
};
