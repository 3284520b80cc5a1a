/** What matters to an outline in one LaTeX file, in the order in which it stands. */
import type { Node } from "@unified-latex/unified-latex-types";
import { parseMinimal } from "@unified-latex/unified-latex-util-parse";

/** A command with what follows it. An environment is a `begin` and an `end`, and a row ends with `\\`. */
export interface Mark {
  name: string;
  line: number;
  isStarred: boolean;
  /** Its arguments as they are written, and whether each is in square brackets. */
  parts: { text: string; isOptional: boolean }[];
  /** Set if it defines a command: the whole definition, the command, and the marks in its body. */
  definition?: { text: string; command: string; marks: Mark[] };
}

const DEFINING =
  /^((re)?new(command|environment)|providecommand|DeclareRobustCommand|DeclareMathOperator|[gex]?def)$/;

export function readMarks(text: string): Mark[] {
  // TeX ignores this character, and the parser gives something for it that is no node.
  const source = text.replaceAll("\0", "");
  return marksIn(parseMinimal(source).content, source);
}

/** Those in square brackets are not counted. */
export function argument({ parts }: Mark, index = 0): string {
  return parts.filter(({ isOptional }) => !isOptional)[index]?.text.trim() ?? "";
}

function marksIn(nodes: Node[], source: string): Mark[] {
  const marks: Mark[] = [];
  for (let index = 0; index < nodes.length; index++) {
    const node = nodes[index] as Node;
    if (node.type === "macro") {
      const defined = DEFINING.test(node.content) && readDefinition(nodes, index, source);
      marks.push(defined ? defined.mark : readCommand(node.content, nodes, index, source));
      if (defined) index = defined.last;
    } else if (node.type === "environment" || node.type === "mathenv") {
      const name = /\{(.*?)\}/s.exec(textOf(node, source))?.[1] ?? "";
      const edge = (side: string, line = 1): Mark => ({
        name: side,
        line,
        isStarred: false,
        parts: [{ text: name, isOptional: false }],
      });
      marks.push(
        edge("begin", node.position?.start.line),
        ...marksIn(node.content, source),
        edge("end", node.position?.end.line),
      );
    } else if ("content" in node && Array.isArray(node.content)) {
      // A row break inside braces, as in \substack, ends no row of an equation.
      marks.push(...marksIn(node.content, source).filter(({ name }) => name !== "\\"));
    }
  }
  return marks;
}

function readCommand(name: string, nodes: Node[], index: number, source: string): Mark {
  const mark: Mark = {
    name,
    line: nodes[index]?.position?.start.line ?? 1,
    isStarred: false,
    parts: [],
  };
  const isString = (node: Node | undefined, text: string): boolean =>
    node?.type === "string" && node.content === text;
  for (let at = index + 1; at < nodes.length; at++) {
    const node = nodes[at] as Node;
    if (node.type === "whitespace" && mark.parts.length === 0) continue;
    const close = isString(node, "[")
      ? nodes.slice(at, at + 200).findIndex((each) => isString(each, "]"))
      : -1;
    if (isString(node, "*")) mark.isStarred = true;
    else if (node.type === "group")
      mark.parts.push({ text: textOf(node, source).slice(1, -1), isOptional: false });
    else if (close > 0) {
      mark.parts.push({
        text: textOf(node, source, nodes[at + close]).slice(1, -1),
        isOptional: true,
      });
      at += close;
    } else {
      // TeX's own \input takes a name with no braces.
      const bare =
        name === "input" && /^[^\s{}\\%]+/.exec(source.slice(node.position?.start.offset));
      if (bare) mark.parts.push({ text: bare[0], isOptional: false });
      break;
    }
  }
  return mark;
}

/** `last` is the index of its body. */
function readDefinition(
  nodes: Node[],
  index: number,
  source: string,
): { mark: Mark; last: number } | undefined {
  const following = nodes.slice(index + 1, index + 40);
  const named = following.findIndex(({ type }) => type === "macro" || type === "group");
  const at = following.findIndex(({ type }, other) => other > named && type === "group");
  const [start, head, body] = [nodes[index], following[named], following[at]];
  if (!start || !head || body?.type !== "group") return undefined;
  const command = textOf(head, source).replace(/[\\{}\s]/g, "");
  const definition = {
    text: textOf(start, source, body),
    command,
    marks: marksIn(body.content, source),
  };
  const mark = {
    name: "def",
    line: start.position?.start.line ?? 1,
    isStarred: false,
    parts: [],
    definition,
  };
  return { mark, last: index + 1 + at };
}

function textOf(first: Node, source: string, last: Node | undefined = first): string {
  return source.slice(first.position?.start.offset, last?.position?.end.offset);
}
