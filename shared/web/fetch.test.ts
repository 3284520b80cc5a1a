/** The research tool, against servers that these tests start on loopback. */

import { once } from "node:events";
import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { InputError } from "../base/errors.ts";
import { limits } from "../base/limits.ts";
import { guardedLookup, mayResolveTo } from "./addresses.ts";
import { parseSource, searchSource } from "./allow-list.ts";
import { fetchPage, searchWeb } from "./fetch.ts";

const { signal } = new AbortController();
const toLoopback = { resolve: async () => [{ address: "127.0.0.1", family: 4 }] };

async function serve(answer = (_, response) => response.end("ok")) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    answer(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address();
  const origin = `http://127.0.0.1:${port}`;
  const get = (path, options) => fetchPage(origin + path, [parseSource(origin)], signal, options);
  return { origin, port, requests, get };
}

/** Redirects to its `to` parameter, if there is one. */
function redirector(request, response) {
  const location = new URLSearchParams(request.url.split("?")[1]).get("to");
  if (location) response.writeHead(302, { location, "set-cookie": "a=b" });
  response.end("ok");
}

describe("the address rule", () => {
  test.each(
    "127.0.0.1 0.0.0.0 10.0.0.1 172.16.0.1 192.168.0.1 169.254.0.1 100.64.0.1 224.0.0.1 :: ::1 fe80::1 fd00::1 ::ffff:10.0.0.1 64:ff9b::a00:1".split(
      " ",
    ),
  )("lets no name lead to %s", (address) => {
    expect(mayResolveTo("a.example", address)).toBe(false);
  });

  test("lets a name lead to public addresses, and localhost to loopback ones only", () => {
    expect(mayResolveTo("a.example", "93.184.216.34")).toBe(true);
    expect(mayResolveTo("a.example", "2606:2800::1")).toBe(true);
    expect(mayResolveTo("localhost", "::1")).toBe(true);
    expect(mayResolveTo("localhost", "10.0.0.1")).toBe(false);
  });

  test("refuses a name if any one of its addresses is private", async () => {
    const found = ["93.184.216.34", "10.0.0.1"].map((address) => ({ address, family: 4 }));
    const lookup = guardedLookup(async () => found);
    const error = await new Promise((done) => lookup("a.example", { all: true }, done));
    expect(error.message).toContain("not public");
  });

  test.each(["http", "https"])(
    "holds when %s connects, though the address is listed",
    async (scheme) => {
      const { origin, port, requests } = await serve();
      const url = `${scheme}://docs.test:${port}/`;
      const page = await fetchPage(url, [url, origin].map(parseSource), signal, toLoopback);
      expect(page).toMatchObject({
        kind: "refused",
        reason: expect.stringContaining("not public"),
      });
      expect(requests).toEqual([]);
    },
  );

  test("lets a listed localhost through", async () => {
    const url = `http://localhost:${(await serve()).port}/`;
    expect(await fetchPage(url, [parseSource(url)], signal, toLoopback)).toMatchObject({
      status: 200,
    });
  });
});

describe("a fetch", () => {
  test("returns any answer, with its status, type and bytes", async () => {
    const { origin, get } = await serve((_, response) =>
      response.writeHead(404, { "content-type": "text/plain" }).end("gone"),
    );
    expect(await get("/a#b")).toEqual({
      kind: "fetched",
      url: `${origin}/a#b`,
      finalUrl: `${origin}/a`,
      status: 404,
      contentType: "text/plain",
      bytes: Buffer.from("gone"),
      isTruncated: false,
    });
  });

  test.each([204, 302, 401])("returns a bare %i as it is", async (status) => {
    const { get, requests } = await serve((_, response) => response.writeHead(status).end());
    expect(await get("/")).toMatchObject({ status });
    expect(requests).toHaveLength(1);
  });

  test("follows a redirect by GET, and sends no cookie back", async () => {
    const { origin, requests, get } = await serve(redirector);
    expect(await get("/a?to=b")).toMatchObject({ status: 200, finalUrl: `${origin}/b` });
    expect(requests.map(({ method, headers }) => [method, headers.cookie])).toEqual([
      ["GET", undefined],
      ["GET", undefined],
    ]);
  });

  test("refuses what is not allowed, whether asked for or redirected to", async () => {
    const [{ origin, requests }, other] = await Promise.all([serve(redirector), serve()]);
    const sources = [parseSource(`${origin}/docs/`)];
    for (const [url, words] of [
      [other.origin, `sources, which are: ${origin}/docs/`],
      [`${origin}/docs/../private`, "outside"],
      [`${origin.replace("//", "//a:b@")}/docs/`, "password"],
      ["data:text/plain,a", "not a web URL"],
      ["http://", "not a web URL"],
    ]) {
      const refusal = { kind: "refused", reason: expect.stringContaining(words) };
      expect(await fetchPage(url, sources, signal)).toMatchObject(refusal);
      const hop = `${origin}/docs/hop?to=${encodeURIComponent(url)}`;
      expect(await fetchPage(hop, sources, signal)).toMatchObject(refusal);
    }
    expect(requests.map(({ url }) => url.split("?")[0])).toEqual(Array(5).fill("/docs/hop"));
    expect(other.requests).toEqual([]);
  });

  test("refuses an overlong URL", async () => {
    const { get } = await serve();
    expect((await get(`/${"a".repeat(limits.fetch.urlChars)}`)).reason).toContain("longer than");
  });

  test("gives up on a redirect loop", async () => {
    const { get, requests } = await serve((_, response) =>
      response.writeHead(301, { location: "/" }).end(),
    );
    expect(await get("/")).toMatchObject({
      kind: "failed",
      reason: expect.stringContaining("5 times"),
    });
    expect(requests).toHaveLength(limits.fetch.redirectCount + 1);
  });

  test("cuts a body at the bound, after decompression, without waiting for its end", async () => {
    const { get } = await serve((_, response) => {
      response.writeHead(200, { "content-encoding": "gzip" });
      response.write(gzipSync(Buffer.alloc(limits.fetch.bytes * 4)));
    });
    const { bytes, isTruncated } = await get("/");
    expect([bytes.length, isTruncated]).toEqual([limits.fetch.bytes, true]);
  });

  test("does not call a body of just the bound cut", async () => {
    const { get } = await serve();
    expect(await get("/", { bytes: 2 })).toMatchObject({ isTruncated: false });
    expect(await get("/", { bytes: 1 })).toMatchObject({
      bytes: Buffer.from("o"),
      isTruncated: true,
    });
  });

  test.each([
    ["answers", () => {}],
    ["ends its body", (_, response) => response.write("a")],
  ])("fails when a server never %s", async (_, answer) => {
    const page = await (await serve(answer)).get("/", { timeoutMs: 100 });
    expect(page).toMatchObject({ kind: "failed", reason: expect.stringContaining("0.1 seconds") });
  });

  test.each([
    ["hangs up", (request) => request.socket.destroy()],
    [
      "hangs up in the body",
      (request, response) => response.write("a", () => request.socket.destroy()),
    ],
    [
      "sends bad gzip",
      (_, response) => response.writeHead(200, { "content-encoding": "gzip" }).end("plain"),
    ],
  ])("fails when a server %s", async (_, answer) => {
    expect(await (await serve(answer)).get("/")).toMatchObject({ kind: "failed" });
  });

  test("fails, and says why, when a name is unknown", async () => {
    const resolve = () => Promise.reject(new Error("no such name"));
    const page = await fetchPage("http://a.test/", [parseSource("a.test")], signal, { resolve });
    expect(page).toMatchObject({ kind: "failed", reason: expect.stringContaining("no such name") });
  });

  test("rejects when its caller aborts", async () => {
    const caller = new AbortController();
    const { origin } = await serve(() => caller.abort(new Error("stopped")));
    await expect(fetchPage(origin, [parseSource(origin)], caller.signal)).rejects.toThrow(
      "stopped",
    );
  });
});

describe("a search", () => {
  test("encodes the query, and needs no entry for the template's origin", async () => {
    const { origin, requests } = await serve();
    const page = await searchWeb(
      "a&b=$& #é/\ud800",
      `${origin}/s?q={query}&format=json`,
      [],
      signal,
    );
    expect(page).toMatchObject({ kind: "fetched", status: 200 });
    expect(requests[0].url).toBe("/s?q=a%26b%3D%24%26%20%23%C3%A9%2F%EF%BF%BD&format=json");
  });

  test("is redirected elsewhere only if the list allows it", async () => {
    const [{ origin }, other] = await Promise.all([serve(redirector), serve()]);
    const search = (sources) => searchWeb(other.origin, `${origin}/?to={query}`, sources, signal);
    expect(await search([])).toMatchObject({ kind: "refused" });
    expect(await search([parseSource(other.origin)])).toMatchObject({
      finalUrl: `${other.origin}/`,
    });
  });

  test.each([
    "https://a.test/",
    "https://a.test/#{query}",
    "https://{query}.a.test/?q={query}",
    "https://a:b@a.test/?q={query}",
    "a.test/?q={query}",
  ])("refuses the template %s", (template) => {
    expect(() => searchSource(template)).toThrow(InputError);
  });
});
