/** The manual against the code that it describes, and against itself. This needs only Node. */
import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { generatePages } from "../../scripts/docs.ts";

const root = join(import.meta.dirname, "../..");
const read = (path) => readFileSync(join(root, path), "utf8");
const parse = (path) => new MarkdownIt().parse(read(path), {});
const manual = globSync("docs/**/*.md", { cwd: root });

/** The page's links and images that point into the repository, as a path from its root. */
function links(page) {
  return parse(page)
    .flatMap((token) => token.children ?? [])
    .map((token) => token.attrGet("href") ?? token.attrGet("src"))
    .filter((href) => href && !URL.canParse(href))
    .map((href) => {
      const [file, anchor] = href.split("#");
      return { href, anchor, path: file ? join(dirname(page), file) : page };
    });
}

/** The anchors that GitHub gives to the page's headings. */
function anchors(page) {
  return parse(page)
    .filter((_, index, tokens) => tokens[index - 1]?.type === "heading_open")
    .map(({ content }) =>
      content
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
}

test.each(Object.entries(generatePages()))("%s is up to date: run npm run docs", (path, text) => {
  expect(read(path)).toBe(text);
});

test("each link leads to a file, and to a heading in it", () => {
  const broken = [...globSync("*.md", { cwd: root }), ...manual].flatMap((page) =>
    links(page)
      .filter(
        ({ path, anchor }) =>
          !existsSync(join(root, path)) || (anchor && !anchors(path).includes(anchor)),
      )
      .map(({ href }) => `${page}: ${href}`),
  );
  expect(broken).toEqual([]);
});

test("the table of contents lists every page", () => {
  const listed = ["docs/README.md", ...links("docs/README.md").map(({ path }) => path)];
  expect(manual.filter((page) => !listed.includes(page))).toEqual([]);
});
