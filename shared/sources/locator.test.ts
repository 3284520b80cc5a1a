import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { property, soup, unlessRefused } from "../../test/support/properties.ts";
import { InputError } from "../base/errors.ts";
import { isRemote, parseLocator } from "./locator.ts";

const COMMIT = "a".repeat(40);

async function refused(mirroring, words) {
  const error = await mirroring.catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(words);
}

describe("a locator", () => {
  test.each([
    ["2501.01234", "2501.01234"],
    [" arXiv: 2501.01234v2 [hep-th]", "2501.01234v2"],
    ["0704.0001", "0704.0001"],
    ["hep-th/9901001", "hep-th/9901001"],
    ["arxiv:math.GT/0309136v1", "math/0309136v1"],
    ["https://arxiv.org/abs/2501.01234v2?context=math", "2501.01234v2"],
    ["arxiv.org/pdf/hep-th/9901001.pdf", "hep-th/9901001"],
  ])("%j is arXiv's %s", (locator, id) => {
    expect([parseLocator(locator), isRemote(locator)]).toEqual([{ kind: "arxiv", id }, true]);
  });

  test.each([
    ["./2501.01234", "path", false],
    ["2501.01234.pdf", "path", false],
    ["papers/1234567", "path", false],
    ["file:///a/b.tex", "path", false],
    [`../code#${COMMIT}`, "repository", false],
    [`https://a.test/code#${COMMIT}`, "repository", true],
    ["https://a.test/page#abc123", "url", true],
    ["https://arxiv.org.a.test/abs/2501.01234", "url", true],
  ])("%j is a %s", (locator, kind, remote) => {
    expect([parseLocator(locator).kind, isRemote(locator)]).toEqual([kind, remote]);
  });

  test.each([
    [" ", "names no source"],
    ["https://", "names no source"],
    ["ftp://a.test/a.tex", "names no source"],
    [`git@a.test:a.git#${COMMIT}`, "names no source"],
    [`ext::true#${COMMIT}`, "names no source"],
    ["arXiv:25.1", "not an arXiv id"],
    ["https://a.test/a.git", "#COMMIT"],
    ["https://a.test/a.git#main", "40 digits"],
    ["https://me:secret@a.test/a.git", /^(?!.*secret).*password/],
  ])("%j is refused", (locator, words) =>
    refused(
      Promise.try(() => parseLocator(locator)),
      words,
    ),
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
});
