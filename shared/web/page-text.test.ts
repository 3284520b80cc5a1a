import { describe, expect, test } from "vitest";
import { pageText } from "./page-text.ts";

describe("a page's text", () => {
  const read = (contentType, body, encoding) =>
    pageText({
      contentType,
      bytes: Buffer.from(body, encoding),
      finalUrl: "https://a.test/docs/a",
    });

  test("keeps HTML's words, links, code, tables and formulas, and drops the rest", () => {
    const html = `<head><style>b{}</style></head><body><script>run()</script><h1>Sums &amp; more</h1>
      <p>See <a href="../b?c">this</a>: <math alttext="x^2"><mi>x</mi></math><img src="data:,a"></p>
      <pre>if a:\n    b</pre><table><tr><th>n<th>ms<tr><td>1<td>2</table></body>`;
    expect(read("text/html", html)).toBe(
      "Sums & more\n\nSee this [https://a.test/b?c]: x^2\n\nif a:\n    b\n\nn | ms |\n1 | 2 |",
    );
  });

  test("survives HTML that nests deeper than the call stack", () => {
    expect(read("text/html", `top${"<div>".repeat(20_000)}deep`)).toMatch(/^top\s+\.\.\.$/);
  });

  test.each([
    ["text/plain", "é <b>", "utf8"],
    ['Text/Plain; Charset="ISO-8859-1"', "é", "latin1"],
    ["text/plain; charset=nonsense", "é", "utf8"],
    ["text/markdown", '<meta charset="latin1"> é', "utf8"],
    ["application/json; charset=utf-16le", '"é"', "utf16le"],
    ["application/atom+xml", '<?xml version="1.0" encoding="ISO-8859-1"?><a>é</a>', "latin1"],
  ])("is %s as it was written", (contentType, text, encoding) => {
    expect(read(contentType, text, encoding)).toBe(text);
  });

  test("follows the encoding that HTML declares for itself", () => {
    expect(read("text/html", '<meta charset="latin1">é', "latin1")).toBe("é");
  });

  test("says when a type holds no text", () => {
    expect(read("application/pdf", "%PDF")).toContain("4 bytes of application/pdf");
    expect(read("", "a")).toContain("an undeclared type");
  });
});
