/** Blocks as a LaTeX document, which plain pdflatex compiles whatever text they hold. */
import {
  type Block,
  type Figure,
  flat,
  type Line,
  type Marked,
  tidy,
} from "../../../shared/document/blocks.ts";
import { safeMaths } from "../../../shared/document/maths.ts";
import { latexText } from "./latex-text.ts";

const PREAMBLE = String.raw`\documentclass[11pt]{article}
\usepackage[a4paper,margin=25mm]{geometry}
\usepackage{amsmath,amssymb,array,booktabs,graphicx,longtable}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.6em}
\setlength{\emergencystretch}{4em}
\renewcommand{\labelitemi}{$\bullet$}
\renewcommand{\labelitemii}{$\circ$}
\renewcommand{\labelitemiii}{$\cdot$}
\newcommand{\ascii}[1]{{\normalfont\ttfamily\char#1}}
\newenvironment{inset}{\list{}{\leftmargin1.5em\topsep0pt}\item\relax}{\endlist}
\newenvironment{lines}{\par\vspace{\parskip}\parskip0pt\raggedright}{\par}
% A displayed formula, shrunk if it is wider than the line.
\newsavebox{\formula}
\newcommand{\display}[1]{\sbox{\formula}{$\displaystyle#1$}%
  \[\ifdim\wd\formula>\linewidth\resizebox{\linewidth}{!}{\usebox{\formula}}%
  \else\usebox{\formula}\fi\]}
% Width, height, file. graphicx would overflow on a picture that declares an absurd resolution.
\newcommand{\plot}[3]{\leavevmode\pdfximage width #1 height #2 {#3}\pdfrefximage\pdflastximage}
`;
const PLOT_POINTS = { width: 380, height: 280 };
/** TeX cannot read a line of unbounded length. */
const LINE_CHARS = 500;

export function toLatex(blocks: Block[]): string {
  return `${PREAMBLE}\\begin{document}\n\n${joined(blocks)}\n\n\\end{document}\n`;
}

function joined(blocks: Block[]): string {
  return blocks.map(renderBlock).join("\n\n");
}

function renderBlock(block: Block): string {
  switch (block.kind) {
    case "heading":
      if (block.level === 1) return within("center", `\\LARGE ${escaped(block.text)}`);
      return `\\${block.level === 2 ? "section" : "subsection"}*{${escaped(block.text)}}`;
    case "caption":
      return `{\\bfseries ${renderLine(block.line)}}`;
    case "paragraph":
      return renderLine(block.line);
    case "verbatim":
      return within("lines", `\\small\\ttfamily\n${renderVerbatim(block.text)}`);
    case "quotation":
      return within("inset", joined(block.blocks));
    case "list": {
      const items = block.items.map((item, index) => {
        const number = block.start === undefined ? "" : `[${block.start + index}.]`;
        return `\\item${number} \\leavevmode ${joined(item)}`;
      });
      return within("itemize", items.join("\n"));
    }
    case "facts": {
      const facts = block.facts.map(
        ([name, value]) => `\\hangindent1.5em\\textbf{${escaped(name)}:} ${renderLine(value)}\\par`,
      );
      return within("lines", facts.join("\n"));
    }
    case "table":
      return renderTable(block);
    case "figure":
      return renderFigure(block.figure);
  }
}

function within(environment: string, body: string): string {
  return `\\begin{${environment}}\n${body}\n\\end{${environment}}`;
}

function renderVerbatim(text: string): string {
  const lines = tidy(text).trimEnd().replaceAll("\t", "    ").split("\n");
  return lines
    .map((line) => `\\mbox{}${latexText(line).replace(/ (?= )/g, "\\ ")}\\par`)
    .join("\n");
}

function renderTable({ columns, rows }: Extract<Block, { kind: "table" }>): string {
  const shapes = columns.map(
    ({ share }) => `>{\\raggedright\\arraybackslash}p{\\dimexpr${share}\\linewidth-2\\tabcolsep}`,
  );
  return [
    `{\\small\\begin{longtable}{${shapes.join("")}}`,
    `\\toprule ${columns.map(({ title }) => `\\textbf{${title}}`).join(" & ")} \\\\`,
    "\\midrule\\endhead\\bottomrule\\endfoot",
    ...rows.map((row) => `${row.map(renderLine).join(" & ")} \\\\`),
    "\\end{longtable}}",
  ].join("\n");
}

function renderFigure({ path, caption, pixels }: Figure): string {
  if (!pixels) return `\\emph{The plot ${escaped(caption)} is an SVG: see ${escaped(path)}.}`;
  const scale = Math.min(PLOT_POINTS.width / pixels.width, PLOT_POINTS.height / pixels.height, 1);
  const [width, height] = [pixels.width, pixels.height].map((side) => (side * scale).toFixed(3));
  return within(
    "center",
    `\\plot{${width}pt}{${height}pt}{${path}}\\\\*\n\\small ${escaped(caption)}`,
  );
}

function renderLine(line: Line): string {
  let tex = "";
  let brokenAt = 0;
  for (const part of line) {
    if (tex.length - brokenAt > LINE_CHARS) {
      tex += "%\n{}";
      brokenAt = tex.length;
    }
    tex += typeof part === "string" ? escaped(part) : renderMarked(part);
  }
  return tex;
}

function renderMarked({ kind, text }: Marked): string {
  switch (kind) {
    case "strong":
      return `\\textbf{${escaped(text)}}`;
    case "emphasis":
      return `\\emph{${escaped(text)}}`;
    case "code":
      return `\\texttt{${escaped(text)}}`;
    case "citation":
      return escaped(`[[${text}]]`);
    case "maths":
    case "display": {
      const tex = safeMaths(text);
      if (!tex) return `\\texttt{${escaped(text)}}`;
      if (kind === "display") return `\\display{${tex}}`;
      // In a table, braces keep an inner alignment's tabs from the table's own.
      return tex.includes("\\begin") ? `\\({${tex}}\\)` : `\\(${tex}\\)`;
    }
  }
}

function escaped(text: string): string {
  const tex = latexText(flat(text));
  return tex.length > LINE_CHARS ? tex.replace(/(\S.{90,}?) (?=\S)/g, "$1\n") : tex;
}
