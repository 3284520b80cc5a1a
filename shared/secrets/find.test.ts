import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { property, resaved, soup } from "../../test/support/properties.ts";
import { holdsSecret, secretIn } from "./find.ts";

/** Built here, so that this file holds nothing that a scanner would take for a credential. */
const noise = (length) => "q7Zk2Rv9".repeat(20).slice(0, length);

describe("secrets", () => {
  test.each([
    ...[".env", "a/.env.local", "a.pem", "id_rsa", ".netrc", "a.org.gpg"].map((path) => [path, ""]),
    ["a.md", `-----BEGIN RSA PRIVATE KEY-----\n${noise(64)}`],
    ["a.ts", `f("ghp_${noise(36)}")`],
    ["a.org", `sk-ant-api03-${noise(60)}`],
    ["a.py", `API_KEY = "${noise(24)}"`],
    ["a.md", `**Password:** ${noise(9)}`],
    ["a.yaml", `url: postgres://app:${noise(12)}@db/app`],
  ])("%s with %j holds one", (path, text) => {
    expect(holdsSecret(path, Buffer.from(text))).toBe(true);
  });

  test.each([
    [".env.example", "API_KEY=your-key-goes-here-1"],
    ["id_rsa.pub", "ssh-rsa"],
    ["a.ts", "const password = base64Value; token = sha256OfTheWholeRequest;"],
    ["a.py", 'if line == "-----BEGIN PRIVATE KEY-----": secret = "S3_ACCESS_KEY_NAME"'],
    ["a.md", "password = sha256(input)\nPassword: required\nAKIAIOSFODNN7EXAMPLE"],
  ])("%s with %j holds none", (path, text) => {
    expect(holdsSecret(path, Buffer.from(text))).toBe(false);
  });
});

describe("a secret", () => {
  const prose = soup(["the ", "password ", "token ", "is ", "7 ", "kept", ". "]);
  const body = "a1B2c3D4e5F6".repeat(4);
  const secret = fc.constantFrom(
    `ghp_${body.slice(0, 36)}`,
    `password = "${body.slice(0, 10)}"`,
    `postgres://app:${body.slice(0, 12)}@localhost/app`,
    `Bearer ${body}`,
    `${["-----BEGIN", "PRIVATE KEY-----"].join(" ")}\n${body}`,
  );

  property("is found in any prose, however saved", [prose, secret, prose], (before, it, after) => {
    const holds = (text) => holdsSecret("a.md", Buffer.from(text));
    expect(holds(`${before}\n${after}`)).toBe(false);
    const text = `${before}\n${it}\n${after}`;
    expect([text, ...resaved(text)].map(holds)).toEqual([true, true, true]);
  });
});

const NOISE = "a1B2c3D4e5F6".repeat(9);
const TOKEN = `ghp_${NOISE.slice(0, 36)}`;

describe("a secret is found", () => {
  test.each([
    ["AWS", `aws_secret_access_key = ${NOISE.slice(0, 40)}`],
    ["AWS", `id = AKIA${NOISE.slice(0, 16).toUpperCase()}`],
    ["Slack", `xoxb-1234567890-1234567890-${NOISE.slice(0, 24)}`],
    ["OpenRouter", `sk-or-v1-${NOISE.slice(0, 64)}`],
    ["Google", `AIza${NOISE.slice(0, 35)}`],
  ])("as a key of %s, even in a test", (_, text) => {
    expect(secretIn("a.py", Buffer.from(`\n${text}\n`), { isSample: true }).line).toBe(2);
  });

  test.each([
    ["Latin-1", Buffer.from(`caf\xe9 ${TOKEN}`, "latin1")],
    ["UTF-16", Buffer.from(`\uFEFF${"a\r\n".repeat(20_000)}${TOKEN}`, "utf16le")],
    ["a small binary file", Buffer.from(`\0\x01${TOKEN}\x02`)],
  ])("in %s", (_, bytes) => expect(holdsSecret("a.dat", bytes)).toBe(true));

  test.each([
    ["postgresql://app:hunter@db.corp.net/app", false, true],
    [`postgresql://app:${NOISE.slice(0, 12)}@db.corp.net/app`, true, true],
    ["postgresql://ann:lion@localhost/app", false, false],
    ["http://user:pass@corp.net", false, false],
    ["https://ann:lion@corp.net", true, false],
  ])("in %s (in a test: %s) only if it may be real: %s", (url, isSample, isFound) => {
    expect(holdsSecret("a.py", Buffer.from(`connect("${url}")`), { isSample })).toBe(isFound);
  });

  test.each([
    ["a.py", 'API_KEY: str = "@"'],
    ["a.rs", 'const API_KEY: &str = "@";'],
    ["a.go", 'var apiKey string = "@"'],
    ["a.c", 'char api_key[] = "@";'],
    ["a.h", '#define API_KEY "@"'],
    ["a.py", 'os.environ["API_KEY"] = "@"'],
    ["a.py", 'os.getenv("API_KEY", "@")'],
    ["a.js", 'process.env.API_KEY ?? "@"'],
    ["a.py", 'SECRET_KEY = (\n    b"@"\n)'],
    ["a.ipynb", String.raw`"api_key = \"@\"\n",`],
    ["a.xml", "<password>@</password>"],
    ["Dockerfile", "ENV API_KEY @"],
    ["Makefile", "API_KEY ?= @"],
    ["secrets.py", 'WEATHER = "@"'],
    ["secrets.sh", "export MAPS=@"],
  ])("in %s as %s, unless its value is words", (path, line) => {
    const holds = (value) => holdsSecret(path, Buffer.from(line.replace("@", value)));
    expect([holds(NOISE.slice(0, 32)), holds("NameOfTheHeaderField")]).toEqual([true, false]);
  });

  test.each([".env-prod", ".env_local", ".env~", "credentials.json.bak", "id_rsa.old"])(
    "by the name %s",
    (path) => expect(holdsSecret(path, Buffer.from(""))).toBe(true),
  );

  test("on any line but one that is marked as harmless", () => {
    const marked = `a = "${TOKEN}" # secretlint-disable-line\n`;
    expect(secretIn("a.py", Buffer.from(marked))).toBeUndefined();
    expect(secretIn("a.py", Buffer.from(`${marked}b = "${TOKEN}"`)).line).toBe(2);
  });
});
