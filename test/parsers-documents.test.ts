/** Properties of what reads notes, sources and agents' prose, and of what writes them out again. */
import { crc32 } from "node:zlib";
import * as fc from "fast-check";
import MarkdownIt from "markdown-it";
import { describe, expect } from "vitest";
import { stringify } from "yaml";
import { resolver } from "../kinds/explore/notes/links.ts";
import { parseNote } from "../kinds/explore/notes/parse.ts";
import { whyUnresolved } from "../kinds/explore/state/citations.ts";
import { findQuote, findSpans, listHeadings, textsIn } from "../kinds/verify/claims/source-text.ts";
import { latexText } from "../kinds/verify/views/latex-text.ts";
import { parseMarkdown, parseMaths } from "../kinds/verify/views/parse.ts";
import { readPicture } from "../kinds/verify/views/pictures.ts";
import { blobReader, textFile, toTree } from "../shared/base/files.ts";
import { bullets, code, flat, heading, paragraph, verbatim } from "../shared/document/blocks.ts";
import { toMarkdown } from "../shared/document/markdown.ts";
import { toHtml } from "../shared/document/markup.ts";
import { safeMaths } from "../shared/document/maths.ts";
import { toOrg } from "../shared/document/org.ts";
import { parseLocator } from "../shared/sources/locator.ts";
import { withProse } from "../shared/sources/prose.ts";
import { readingOrder } from "../shared/sources/tex.ts";
import { isAllowed, parseSource } from "../shared/web/allow-list.ts";
import {
  bytes,
  property,
  resaved,
  soup,
  unicode,
  unlessRefused,
  word,
} from "./support/properties.ts";

const pieces = (text) => [...text.split(" "), " ", " ", "\n", "\n", "\n\n", "word"];
const ORG = [
  ...pieces("[[ ]] ][ id: file: :: = ~ * / : #+ :private: #private src_a{ {{{ @@ | -"),
  ...["\n* ", "\n** ", "\n:ID: a\n", "\n#+title: ", "\n#+begin_src\n", "\n#+end_src\n", "[[id:a]]"],
];
const MARKDOWN = [
  ...pieces("[[ ]] [ ]( ) ! # * ** _ ` ``` | --- > - + = 1. $ $$ \\( \\) \\[ \\] < <b> &amp; ~~ %"),
  ...[
    "\n# ",
    "\n- ",
    "\n  - ",
    "\n    ",
    "---\nid: a\n---\n",
    "[a](b.md)",
    "http://a.test",
    "www.a",
  ],
];
const TEX = pieces(
  "{ } ^ _ ' x 1 < ] [ ( & $ % \\\\ \\frac \\sqrt \\hat \\left( \\right) \\text{a} \\alpha \\input \\def \\begin{cases} \\end{cases}",
);
const note = fc.oneof(
  fc.tuple(fc.constant("a.org"), soup(ORG)),
  fc.tuple(fc.constant("a.md"), soup(MARKDOWN)),
);
const outlineOf = (path, text) => parseNote(path, Buffer.from(text));

describe("a note", () => {
  property("reads alike with a BOM, CRLF, UTF-16 or decomposed letters", [note], ([path, text]) => {
    const outline = outlineOf(path, text);
    for (const other of [...resaved(text), text.normalize("NFD")])
      expect(outlineOf(path, other)).toEqual(outline);
    const wide = Buffer.from(`\uFEFF${text}`, "utf16le");
    expect(parseNote(path, wide)).toEqual(outline);
    expect(parseNote(path, wide.swap16())).toEqual(outline);
  });

  property("has its parts and its links inside its lines", [note], ([path, text]) => {
    const { whole, headlines, links } = outlineOf(path, text);
    for (const { from, to } of [
      ...headlines,
      ...links.map(({ line }) => ({ from: line, to: line })),
    ])
      expect([1, from, to, whole.to].toSorted((a, b) => a - b)).toEqual([1, from, to, whole.to]);
  });

  const oneLine = soup(["a", " ", "b"], 6).map((text) => text.replaceAll("\n", ""));
  const marked = fc.tuple(oneLine, fc.nat(3)).map(
    ([text, at]) =>
      [
        ["a.org", `#+filetags: :private: ${text}\n`],
        ["a.org", `* ${text} :private:\n`],
        ["a.md", `---\ntitle: ${text}\nprivate: true\n---\n`],
        ["a.md", `tags:: private, ${text}\n`],
      ][at],
  );
  property(
    "that is marked private is so, whatever stands beside the mark or follows it",
    [marked, note],
    ([path, mark], [, text]) => expect(outlineOf(path, mark + text).isPrivate).toBe(true),
    [
      [
        ["a.org", "#+filetags: :private: \u2028\n"],
        ["a.org", ""],
      ],
    ],
  );

  const value = unicode.map((text) => text.normalize().trim()).filter(Boolean);
  property("gives back its front matter", [value, value, fc.array(value)], (id, title, aliases) => {
    const text = `---\n${stringify({ id, title, aliases }, { defaultStringType: "QUOTE_DOUBLE" })}---\n`;
    expect(outlineOf("a.md", text).whole).toMatchObject({ id, title, aliases });
  });

  const filler = fc.constantFrom("text", "", "`code\nspan`", "a  ", "- item", "$x$ *y*");
  property(
    "has each link on its own line",
    [fc.constantFrom("a.org", "a.md"), fc.array(filler, { maxLength: 6 }), word],
    (path, before, to) => {
      const text = [...before, `see [[${to}]]`].join("\n");
      expect(outlineOf(path, text).links).toMatchObject([{ to, line: text.split("\n").length }]);
    },
    [["a.md", ["`code\nspan`"], "a"]],
  );

  const paths = fc.uniqueArray(
    fc
      .array(fc.constantFrom("a", "b c", "é", "5%"), { minLength: 1, maxLength: 3 })
      .map((parts) => `${parts.join("/")}.md`),
    { minLength: 2 },
  );
  property("leads by a relative link to the very note that it names", [paths], (all) => {
    const [from, to] = all;
    const targets = all.map((path) => ({ id: path, path, title: "", aliases: [] }));
    const relative = "../".repeat(from.split("/").length - 1) + encodeURI(to);
    const [link] = outlineOf(from, `[there](${relative})`).links;
    expect(resolver(targets, [])(link, from)).toMatchObject({ path: to });
  });
});

describe("an agent's text", () => {
  const blocksOf = (text) => [
    heading(2, text),
    paragraph(text),
    bullets([[text], ["a ", code(text)]]),
    { kind: "table", columns: [{ title: "a", share: 1 }], rows: [[[text]]] },
    verbatim(text),
  ];
  const tagsIn = (markup) => markup.match(/<[^>]*>?/g);
  const reader = new MarkdownIt({ html: true, linkify: true });
  const saying = (list) => soup(list).map((text) => `${text}a`);

  property("changes no element of a Markdown document", [saying(MARKDOWN)], (text) => {
    const [written, plain] = [text, "a"].map((each) => reader.render(toMarkdown(blocksOf(each))));
    expect(tagsIn(written)).toEqual(tagsIn(plain));
  });

  property("nor of an HTML one", [saying(MARKDOWN)], (text) => {
    expect(tagsIn(toHtml(blocksOf(text)).markup)).toEqual(tagsIn(toHtml(blocksOf("a")).markup));
  });

  property(
    "gives an Org note no link, id, title or private mark",
    [saying(ORG)],
    (text) => {
      expect(outlineOf("a.org", toOrg(blocksOf(text)))).toEqual({
        whole: { aliases: [], from: 1, to: expect.any(Number) },
        ...{ headlines: [], links: [], isPrivate: false },
      });
    },
    [["\n:ID: a"]],
  );

  property(
    "is read alike with CRLF, and nests at most three lists",
    [soup(MARKDOWN, 40)],
    (text) => {
      const depthOf = (blocks) =>
        Math.max(0, ...blocks.map(({ items }) => (items ? 1 + depthOf(items.flat()) : 0)));
      const nested = `- - - - ${text}`;
      expect(parseMarkdown(text.replaceAll("\n", "\r\n"))).toEqual(parseMarkdown(text));
      expect(depthOf(parseMarkdown(nested))).toBeLessThanOrEqual(3);
    },
  );

  property("loses only its delimiters when its maths is picked out", [soup(MARKDOWN)], (text) => {
    const bare = (each) => each.replace(/[$\\()[\]]/g, "");
    expect(
      bare(
        parseMaths(text)
          .map((part) => part.text ?? part)
          .join(""),
      ),
    ).toBe(bare(text));
  });

  property(
    "as LaTeX text is ASCII, and brings no command of its own",
    [soup(TEX), unicode],
    (text, more) => {
      const tex = latexText(flat(text + more));
      expect(tex).not.toMatch(
        /[^ -~\n]|\\(input|def|begin|frac)|\$|(?<!\\)[&#]|(?<!\\|allowbreak)%/,
      );
      expect(tex.split("{").length).toBe(tex.split("}").length);
    },
  );

  property("as TeX is refused, or balanced and inert", [soup(TEX, 8)], (text) => {
    const tex = safeMaths(text) ?? "";
    expect(tex).not.toMatch(/[$\n]|(?<!\\)%|<\S|\]\(|\\input|\\def|[^ -~]/);
    const count = (pattern) => tex.replace(/\\[\\{}]/g, "").split(pattern).length;
    expect([count("{"), count("\\left")]).toEqual([count("}"), count("\\right")]);
  });
});

describe("a source", () => {
  const textsOf = (text) => textsIn(new Map([["a.tex", textFile(text)]]), ["a.tex"]);
  const SOURCE = pieces("\\section{A} \\label{x} \\begin{equation} \\end{equation} a=b \n#");
  const lines = fc.array(fc.array(word, { maxLength: 3 }), { minLength: 1 });
  const gap = fc.constantFrom(" ", "\n", "  \t", "\u00a0");
  const quotation = fc.tuple(lines, fc.nat(), fc.nat(), gap).map(([all, a, b, between]) => {
    const [from, to] = [a, b].map((at) => 1 + (at % all.length)).toSorted((x, y) => x - y);
    const marked = all.map((words, at) =>
      [from, to].includes(at + 1) ? [...words, "twelve-letters"] : words,
    );
    const text = marked.map((words) => words.join(" ")).join("\n");
    return {
      text,
      from,
      to,
      quote: marked
        .slice(from - 1, to)
        .flat()
        .join(between),
    };
  });

  property("has a quotation on its lines, however either is spaced", [quotation], (given) => {
    const { text, quote, from, to } = given;
    for (const saved of [text, ...resaved(text)]) {
      expect(findQuote(quote, textsOf(saved))).toContainEqual({ file: "a.tex", from, to });
      expect(findQuote(`${quote}!`, textsOf(saved))).toEqual([]);
    }
  });

  property("and so has a file that a design cites, and on no others", [quotation], (given) => {
    const { text, quote, from, to } = given;
    for (const saved of [text, ...resaved(text)]) {
      const { hash, blobs } = toTree(new Map([["a", textFile(saved)]]));
      const problem = { notes: [], trees: { notes: hash, repository: hash } };
      const why = (source) =>
        whyUnresolved(
          { problem, kindState: { pages: new Map() } },
          { source, quote },
          blobReader(blobs),
        );
      expect(why(`repo/a:${from}-${to}`)).toBeUndefined();
      expect(why(`repo/a:${from + 1}-${to}`)).toMatch(/is not there/);
    }
  });

  const pick = fc.oneof(fc.constantFrom("x", "A"), soup(["0", "1", "3", "-", "a.tex:"], 3));
  property(
    "has every section and pick inside its lines",
    [soup(SOURCE), pick],
    (text, picked) => {
      const texts = textsOf(text);
      const last = text.split("\n").length;
      for (const { from, to } of [...listHeadings(texts), ...findSpans(picked, texts)])
        expect([1, from, to, last].toSorted((a, b) => a - b)).toEqual([1, from, to, last]);
    },
    [
      ["\\label{x}", "x"],
      ["a", "0"],
    ],
  );

  const inputs = fc.array(fc.array(fc.tuple(fc.nat(5), fc.nat(3))), { minLength: 6, maxLength: 6 });
  property("in TeX is read depth first, past comments and cycles", [inputs], (graph) => {
    const forms = (name) => [
      `\\input{${name}}`,
      `\\input ${name}.tex`,
      `5\\% \\include{${name}}`,
      `% \\input{${name}}`,
    ];
    const order = new Set();
    const visit = (at) => {
      if (order.has(at)) return;
      order.add(at);
      for (const [to, form] of graph[at]) if (form < 3) visit(to);
    };
    visit(3);
    const files = graph.map((edges, at) => {
      const body = edges.map(([to, form]) => forms(`f${to}`)[form]).join("\r\n");
      return [`f${at}.tex`, Buffer.from(at === 3 ? `\\documentclass{article}\n${body}` : body)];
    });
    const expected = [...new Set([...order, ...graph.keys()])].map((at) => `f${at}.tex`);
    expect(readingOrder(new Map(files))).toEqual(expected);
  });

  const name = fc.constantFrom("a.md", "a.md.txt", "b.html", "b.html.txt", "c.tex", "d/e.txt");
  const content = fc.oneof(bytes, soup(MARKDOWN).map(Buffer.from));
  property(
    "keeps its files, and offers only UTF-8 text to quote",
    [fc.array(fc.tuple(name, content), { maxLength: 3 }), fc.constantFrom(undefined, "latin1")],
    async (entries, encoding) => {
      const originals = new Map(
        entries.map(([path, each]) => [path, { mode: "file", bytes: each }]),
      );
      const { signal } = new AbortController();
      const read = await unlessRefused(() => withProse(originals, signal, { encoding }));
      if (!read) return;
      for (const [path, file] of originals) expect(read.files.get(path)).toEqual(file);
      for (const path of read.texts) {
        const text = new TextDecoder("utf-8", { fatal: true }).decode(read.files.get(path).bytes);
        expect(text).not.toContain("\0");
      }
    },
  );
});

describe("a picture", () => {
  const u32 = (number) => Buffer.from(number.toString(16).padStart(8, "0"), "hex");
  const chunk = (type, ...data) => {
    const body = Buffer.concat([Buffer.from(type), ...data]);
    return [u32(body.length - 4), body, u32(crc32(body))];
  };
  const side = fc.integer({ min: 1, max: 10_000 });

  property(
    "in PNG has its size, and is refused if cut short or damaged",
    [side, side, bytes, fc.nat()],
    (width, height, pixels, place) => {
      const png = Buffer.concat([
        Buffer.from("89504e470d0a1a0a", "hex"),
        ...chunk("IHDR", u32(width), u32(height), Buffer.from([8, 2, 0, 0, 0])),
        ...chunk("IDAT", pixels),
        ...chunk("IEND"),
      ]);
      expect(readPicture(png).pixels).toEqual({ width, height });
      const at = place % png.length;
      expect(readPicture(png.subarray(0, at))).toBeUndefined();
      png[at] ^= 1;
      expect(readPicture(png)).toBeUndefined();
    },
  );

  property(
    "in JPEG has its size, past any comment",
    [side, side, bytes, fc.nat()],
    (width, height, comment, place) => {
      const jpeg = Buffer.concat([
        ...[Buffer.from("ffd8", "hex"), u32(0xfffe0002 + comment.length), comment],
        ...[Buffer.from("ffc0000b08", "hex"), u32(height * 2 ** 16 + width), Buffer.from([1])],
      ]);
      expect(readPicture(jpeg).pixels).toEqual({ width, height });
      expect(readPicture(jpeg.subarray(0, place % jpeg.length))).toBeUndefined();
    },
  );

  const inert = soup(["<g>", "</g>", '<use href="#a"/>', "<text>on</text>", "<!-- $\\pi$ -->"]).map(
    (text) => text.replace(/\\(?!pi)/g, ""),
  );
  const active = fc.constantFrom(
    ...["<script>a()</script>", "<s:SCRIPT/>", "<foreignObject/>", '<g\nonload = "a()"/>'],
    ...["<image href='a.png'/>", '<use xlink:href="a.svg#b"/>', '<g fill="url(a.svg)"/>'],
    ...["<style>@import 'a';</style>", '<!-- > --><set to="a"/><!-- -->'],
  );
  property(
    "in SVG is refused if anything in it could run or fetch",
    [inert, active, inert],
    (before, part, after) => {
      const svg = (inner) => readPicture(Buffer.from(`<svg>${before}${inner}${after}</svg>`));
      expect(svg("").extension).toBe("svg");
      expect(svg(part)).toBeUndefined();
    },
  );
});

describe("an address", () => {
  const ADDRESS = [
    ..."file:// file:/// http:// https:// arxiv: a.test / . .. % %41 %ff # ? @ : * .git [ ] 80".split(
      " ",
    ),
    ...["2501.01234", "a".repeat(40)],
  ];
  const address = fc
    .tuple(fc.constantFrom(...ADDRESS.slice(0, 6)), soup(ADDRESS, 5))
    .map((parts) => parts.join(""));

  property(
    "is refused, or names a place with no NUL and no password",
    [address],
    async (text) => {
      const locator = await unlessRefused(() => parseLocator(text));
      const { path = "", url } = locator?.place ?? locator ?? {};
      expect([path.includes("\0"), url?.password ?? ""]).toEqual([false, ""]);
    },
    [["file:///%ff"]],
  );

  const id = fc.stringMatching(/^(\d\d0[1-9]\.\d{4,5}|hep-th\/\d\d1[0-2]\d{3})(v[1-9])?$/);
  property("of a paper on arXiv gives its id, in every spelling", [id], (each) => {
    const spellings = [
      ` ${each}\r\n`,
      `arXiv:${each}`,
      `arxiv.org/abs/${each}`,
      `https://arxiv.org/pdf/${each}.pdf`,
    ];
    for (const text of spellings) expect(parseLocator(text)).toEqual({ kind: "arxiv", id: each });
  });

  property(
    "on the allow-list is refused, or allows its own host alone",
    [address],
    async (text) => {
      const source = await unlessRefused(() => parseSource(text));
      if (!source || source.isWildcard) return;
      const { protocols, port, path, host } = source;
      const at = (name) => `${protocols[0]}//${name}${port && `:${port}`}${path}`;
      const hosts = [host, `a${host}`, `${host}.example`];
      expect(hosts.map((name) => isAllowed(at(name), [source]))).toEqual([true, false, false]);
    },
    [["http://@."], ["a.test.."]],
  );
});
