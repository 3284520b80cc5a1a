/** What is frozen is all that a prompt, a ledger, a report or an export can hold, so these look there. */
import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { candidateOf } from "../cli/init/candidate.ts";
import { readProject } from "../cli/init/project.ts";
import { acquire } from "../shared/acquire/acquire.ts";
import { fromTree, readerOf } from "../shared/files.ts";
import { loadProblem } from "../shared/kinds/optimize/load/problem.ts";
import { makeRunsDir } from "../shared/run/directory.ts";
import { inScope } from "../shared/scope.ts";
import { holdsSecret, secretIn } from "../shared/secrets/find.ts";
import { committed } from "./support/git.ts";
import { folder, project } from "./support/project.ts";

const NOISE = "a1B2c3D4e5F6".repeat(9);
const TOKEN = `ghp_${NOISE.slice(0, 36)}`;

function add(dir, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
}

/** The toy problem. With `untracked` it is in a repository, whose root is the problem's unless `isInner`. */
function frozen({ problem, files = {}, untracked, isInner }) {
  const dir = project({ problem: { candidate: ["."], hidden: ["check.sh"], ...problem } });
  const home = join(dir, "problem");
  add(home, files);
  if (untracked) committed(isInner ? dir : home);
  add(home, untracked ?? {});
  const { problem: loaded, blobs, notices } = loadProblem(home);
  const paths = (tree) => [...fromTree(loaded.trees[tree], readerOf(blobs)).keys()];
  return {
    seen: [...paths("baseline"), ...paths("visible")],
    checked: paths("evaluator"),
    isEditable: inScope(loaded.scope),
    all: Buffer.concat(blobs).toString(),
    notices: notices.join("\n"),
  };
}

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

describe("an optimize problem", () => {
  const secrets = {
    "credentials.json": NOISE,
    "src/deploy.py": `\nkey = "${TOKEN}"`,
    "a.yaml": `password: ${NOISE.slice(0, 9)}`,
  };

  test.each([
    ["in a plain folder", { files: secrets }],
    ["that git tracks", { files: secrets, untracked: {} }],
    ["that are untracked", { untracked: secrets }],
    [
      "at a named commit",
      { files: secrets, untracked: {}, problem: { repository: { commit: "HEAD" } } },
    ],
  ])("leaves out secrets %s, names them, and lets no coder take their place", (_, options) => {
    const { all, notices, isEditable } = frozen(options);
    expect(all + notices).not.toContain(NOISE.slice(0, 9));
    expect(notices).toMatch(/secret: credentials.json.*"include".*a.yaml:1, src\/deploy.py:2/s);
    expect(Object.keys(secrets).filter(isEditable)).toEqual([]);
  });

  test("gives the checks a secret that is included, and hides it from coders", () => {
    const { seen, checked } = frozen({
      untracked: secrets,
      problem: { include: Object.keys(secrets) },
    });
    expect(checked).toEqual(expect.arrayContaining(Object.keys(secrets)));
    expect(seen.toSorted()).toEqual(["bench.sh", "candidate.sh"]);
  });

  test("hides an included file that would be left out for a word in its name", () => {
    const untracked = { "api-token.txt": "hush" };
    const { seen, checked } = frozen({ untracked, problem: { include: ["api-token.txt"] } });
    expect(seen).not.toContain("api-token.txt");
    expect(checked).toContain("api-token.txt");
  });

  test.each([".aws", ".aws/", "./.aws/", ".aws//config"])(
    "hides an included secret however its path is spelled: %s",
    (pattern) => {
      const untracked = { ".aws/config": NOISE };
      const { seen, checked } = frozen({ untracked, problem: { include: [pattern] } });
      expect(seen).not.toContain(".aws/config");
      expect(checked).toContain(".aws/config");
    },
  );

  test.each([
    ["candidate.sh", /candidate: line 1 of candidate.sh looks like a credential/],
    ["bench.sh", /entrypoints.benchmark: line 1 of bench.sh looks like .*"include"/],
  ])("is refused if %s, which it names, holds one", (path, message) => {
    const options = { problem: { candidate: "candidate.sh" }, files: { [path]: TOKEN } };
    expect(() => frozen(options)).toThrow(message);
  });

  test("keeps a test's made-up password, and held-out data that is called secret", () => {
    const files = { "tests/test_a.py": 'password = "hunter2abc"', "secret_cases.json": "[]" };
    const { checked } = frozen({ files, problem: { candidate: "candidate.sh" } });
    expect(checked).toEqual(expect.arrayContaining(Object.keys(files)));
  });

  test.each([false, true])(
    "shows an untracked file only if it is source or named (inner: %s)",
    (isInner) => {
      const untracked = { "new.py": "", "named.txt": "", "rows.csv": "", "api-token.txt": "hush" };
      const { seen, checked, all, notices } = frozen({
        untracked,
        isInner,
        problem: { candidate: [".", "named.txt"] },
      });
      expect(seen.toSorted()).toEqual(["bench.sh", "candidate.sh", "named.txt", "new.py"]);
      expect(checked).toContain("rows.csv");
      expect(all).not.toContain("hush");
      expect(notices).toContain("since git does not track them: rows.csv");
    },
  );

  test.runIf(process.platform === "linux")("leaves out a file whose name is not UTF-8", () => {
    const home = join(project(), "problem");
    writeFileSync(Buffer.concat([Buffer.from(home), Buffer.from("/caf\xe9", "latin1")]), "");
    committed(home);
    expect(loadProblem(home).notices.join()).toContain("names are not UTF-8: caf");
  });
});

test("pawl optimize picks no file with a secret, and shows a drafting model no untracked data", () => {
  const dir = folder({ "src/a.py": "", "src/keys.py": TOKEN });
  committed(dir);
  add(dir, { "test_rows.csv": "", "new.py": "" });
  const found = readProject(dir);
  expect(candidateOf(found, ["src"], [])).toEqual(["src/a.py"]);
  expect(found.paths.filter(found.isShareable)).toEqual(["new.py", "src/a.py"]);
});

describe("a verify source on this machine", () => {
  const mirror = (locator, dir) =>
    acquire(locator, { folder: dir, sources: [], signal: new AbortController().signal });

  test("loses its secrets and its untracked data, and names them", async () => {
    const dir = folder({ "paper.md": "x", "credentials.json": "", "page.html": `<p>${TOKEN}</p>` });
    committed(dir);
    add(dir, { "check.py": "", "todo.txt": "mine" });
    const { files, texts, withheld } = await mirror(".", dir);
    expect([[...files.keys()].toSorted(), texts]).toEqual([["check.py", "paper.md"], ["paper.md"]]);
    expect(withheld.join()).toMatch(/credentials.json.*page.html.*todo.txt/);
  });

  test("is refused if its only document holds one", async () => {
    await expect(mirror("a.md", folder({ "a.md": `x\n${TOKEN}` }))).rejects.toThrow(
      "line 2 of a.md",
    );
  });
});

test("a runs folder that Pawl makes is its owner's alone", () => {
  const runs = join(folder(), "runs");
  makeRunsDir(runs);
  expect(statSync(runs).mode & 0o777).toBe(0o700);
});
