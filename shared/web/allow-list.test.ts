import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { property, soup, unlessRefused } from "../../test/support/properties.ts";
import { InputError } from "../base/errors.ts";
import { isAllowed, parseSource } from "./allow-list.ts";

describe("the allow-list", () => {
  test.each([
    ["arxiv.org", "https://arxiv.org/abs/1?a=b#c", true],
    [" ArXiv.org/ ", "http://ARXIV.org./", true],
    ["arxiv.org/*", "https://arxiv.org/a%2Fb", true],
    ["arxiv.org", "https://export.arxiv.org/", false],
    ["arxiv.org", "https://arxiv.org.example.com/", false],
    ["arxiv.org", "https://arxiv.org@example.com/", false],
    ["arxiv.org", "https://a:b@arxiv.org/", false],
    ["arxiv.org", "https://arxiv.org:8443/", false],
    ["arxiv.org", "ftp://arxiv.org/", false],
    ["arxiv.org", "arxiv.org", false],
    ["arxiv.org:443", "https://arxiv.org/", true],
    ["bücher.example", "https://xn--bcher-kva.example/", true],
    ["*.python.org", "https://a.docs.python.org/", true],
    ["*.python.org", "https://python.org/", false],
    ["*.python.org", "https://notpython.org/", false],
    ["https://example.com", "http://example.com/", false],
    ["http://example.com", "https://example.com/", true],
    ["http://127.0.0.1:8000/", "http://127.0.0.1:8000/a", true],
    ["http://127.0.0.1:8000/", "http://127.0.0.1:8001/a", false],
    ["http://127.0.0.1:8000/", "http://localhost:8000/", false],
    ["localhost:8000", "http://localhost:8000/", true],
    ["[::1]:8000", "http://[0::1]:8000/", true],
  ])("%j, asked for %s: %s", (entry, url, expected) => {
    expect(isAllowed(url, [parseSource(entry)])).toBe(expected);
  });

  test.each([
    ["/docs", true],
    ["/docs/a%20b/c..d?next=../..", true],
    ["/docs/a/../b", true],
    ["/docs-evil", false],
    ["/docs%2f..%2fa", false],
    ["/docs/../a", false],
    ["/docs/%2e%2E/a", false],
    ["/docs/..\\a", false],
    ["/docs/..%2fa", false],
    ["/docs/a%5c..%5c..%5cb", false],
    ["/docs/..;/a", false],
    ["/docs/%252e%252e/a", false],
    ["/docs/%c0%ae%c0%ae/a", false],
    ["/docs/．．/a", false],
    ["/docs/.%00./a", false],
  ])("a prefix of /docs/, asked for %s: %s", (path, expected) => {
    const sources = [parseSource("https://example.com/docs/")];
    expect(isAllowed(`https://example.com${path}`, sources)).toBe(expected);
  });

  test.each([
    ["", "not a host"],
    ["/docs", "not a host"],
    ["a.org, b.org", "not a host"],
    ["a.org:port", "not a host"],
    ["*", "first part"],
    ["a.*.org", "first part"],
    ["*.127.0.0.1", "before an address"],
    ["file:///a", "http or https"],
    ["a.org/?b=c", "no query"],
    ["https://a:b@c.org", "password"],
  ])("refuses the entry %j", (entry, words) => {
    expect(() => parseSource(entry)).toThrow(InputError);
    expect(() => parseSource(entry)).toThrow(words);
  });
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
