/** What is frozen is all that a prompt, a ledger, a report or an export can hold, so these look there. */

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { chooseCandidateFiles } from "../../cli/init/candidate.ts";
import { readProject } from "../../cli/init/project/project.ts";
import { loadProblem } from "../../kinds/optimize/load/problem.ts";
import { inScope } from "../../shared/base/scope.ts";
import { blobReader, fromTree } from "../../shared/base/trees.ts";
import { acquire } from "../../shared/sources/acquire.ts";
import { committed } from "../support/git.ts";
import { folder, project } from "../support/project.ts";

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
  const paths = (tree) => [...fromTree(loaded.trees[tree], blobReader(blobs)).keys()];
  return {
    seen: [...paths("baseline"), ...paths("visible")],
    checked: paths("evaluator"),
    isEditable: inScope(loaded.scope),
    all: Buffer.concat(blobs).toString(),
    notices: notices.join("\n"),
  };
}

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
  expect(chooseCandidateFiles(found, ["src"], [])).toEqual(["src/a.py"]);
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
