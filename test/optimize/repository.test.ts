/** Whole repositories: what is frozen, what coders may do, set-up, data, and ways to export. */

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { refuse } from "../../kinds/optimize/gate/receive.ts";
import { loadRunFile } from "../../kinds/optimize/load/run-file.ts";
import { sha256, textFile } from "../../shared/base/files.ts";
import { inScope } from "../../shared/base/scope.ts";
import { fromTree } from "../../shared/base/trees.ts";
import { SLOW, suite } from "../support/components.ts";
import { eventsOf, folder, pawl, project, run, scoring, verdictsOf } from "../support/project.ts";
import { call, KEY, startVendor, toolResults } from "../support/vendor.ts";

const env = { MOCK_KEY: KEY };

/** The toy problem as a git repository, whose score is the sum of two files' parts. */
function repository({ problem, files, ...options } = {}) {
  const dir = project({
    script: [{}],
    ...options,
    problem: {
      candidate: undefined,
      hidden: ["check.sh"],
      protected: ["docs"],
      entrypoints: {
        correctness: "sh check.sh candidate.sh {seed}",
        benchmark: "sh bench.sh candidate.sh",
      },
      ...problem,
    },
    files: {
      "problem/candidate.sh": ". ./src/a.sh; . ./src/b.sh; answer=42; score=$((a + b))\n",
      "problem/src/a.sh": "a=6\n",
      "problem/src/b.sh": "b=4\n",
      "problem/src/unused.sh": "",
      "problem/docs/spec.md": "The answer is 42.\n",
      "problem/.gitignore": "*.log\n",
      ...files,
    },
  });
  const git = (...args) =>
    execFileSync("git", args, { cwd: join(dir, "problem"), encoding: "utf8" });
  git("init", "--quiet", "--initial-branch=main");
  git("config", "user.name", "Test");
  git("config", "user.email", "test@localhost");
  git("add", ".");
  git("commit", "--quiet", "--message", "Start");
  return { dir, git };
}

function frozen(dir) {
  const { problem, blobs, notices } = loadRunFile(join(dir, "run.yaml"));
  const read = (hash) => blobs.find((blob) => sha256(blob) === hash);
  const trees = ["baseline", "evaluator", "visible"].map((name) => [
    name,
    fromTree(problem.trees[name], read),
  ]);
  return { ...Object.fromEntries(trees), notices: notices.join("\n") };
}

const WIN = {
  "src/a.sh": ". ./src/new.sh\na=$((c + 1))\n",
  "src/b.sh": "b=1\n",
  "src/new.sh": "c=1\n",
  "src/unused.sh": null,
};

describe("freezing a repository", () => {
  test("coders see all but the hidden files, and may change all but those, the protected and the evaluator's script", () => {
    const { baseline, visible } = frozen(repository().dir);
    expect([...baseline.keys()]).toEqual([
      ".gitignore",
      "candidate.sh",
      "src/a.sh",
      "src/b.sh",
      "src/unused.sh",
    ]);
    expect([...visible.keys()]).toEqual(["bench.sh", "docs/spec.md"]);
  });

  test("uncommitted changes are included by name; ignored files and keys stay out unless listed", () => {
    const { dir } = repository({
      problem: { include: ["kept.log"] },
      files: { "problem/tracked.pem": "hush" },
    });
    for (const [path, text] of [
      ["src/a.sh", "a=7"],
      ["src/draft.sh", ""],
      ["debug.log", "hush"],
      [".env", "hush"],
      ["kept.log", ""],
    ]) {
      writeFileSync(join(dir, "problem", path), text);
    }
    rmSync(join(dir, "problem/src/unused.sh"));
    const { baseline, evaluator, notices } = frozen(dir);
    expect([...baseline.keys()]).toEqual([
      ".gitignore",
      "candidate.sh",
      "src/a.sh",
      "src/b.sh",
      "src/draft.sh",
    ]);
    expect(evaluator.has("kept.log")).toBe(true);
    expect(
      [...baseline.values(), ...evaluator.values()].map(({ bytes }) => `${bytes}`),
    ).not.toContain("hush");
    expect(notices).toContain(
      "includes the uncommitted changes to: src/a.sh, src/unused.sh, src/draft.sh",
    );
    expect(notices).toContain("left out as ignored or secret: .env, tracked.pem, debug.log");
  });

  test("tests, and the files that steer a test runner, are read-only unless named, new ones too", () => {
    const files = {
      "problem/Makefile": "",
      "problem/tests/a.py": "",
      "problem/src/conftest.py": "",
    };
    const editable = (problem) => {
      const { scope } = loadRunFile(join(repository({ files, problem }).dir, "run.yaml")).problem;
      return [
        "Makefile",
        "tests/a.py",
        "tests/new.py",
        "conftest.py",
        "src/conftest.py",
        "src/new.py",
      ].filter(inScope(scope));
    };
    expect(editable({})).toEqual(["src/new.py"]);
    expect(editable({ candidate: [".", "Makefile"] })).toEqual(["Makefile", "src/new.py"]);
  });

  test("a link stays a link, so it carries no hidden or secret file to coders, and may be broken", () => {
    const { dir } = repository({ files: { "problem/.env": "hush" } });
    for (const [link, target] of [
      ["src/peek", "../check.sh"],
      ["settings", ".env"],
      ["gone", "build/x"],
    ]) {
      symlinkSync(target, join(dir, "problem", link));
    }
    const { visible } = frozen(dir);
    expect(
      ["src/peek", "settings", "gone"].map(
        (link) => `${visible.get(link).mode} ${visible.get(link).bytes}`,
      ),
    ).toEqual(["link ../check.sh", "link .env", "link build/x"]);
  });

  test("a repository elsewhere, at a commit, with the problem's own files hidden", () => {
    const { dir: source, git } = repository();
    const commit = git("rev-parse", "HEAD").trim();
    writeFileSync(join(source, "problem/src/a.sh"), "a=1");
    git("commit", "--quiet", "--all", "--message", "Later");
    writeFileSync(join(source, "problem/src/b.sh"), "b=1");
    const dir = project({
      script: [{}],
      problem: { repository: { path: join(source, "problem"), commit }, candidate: ["src"] },
    });
    const { baseline, visible, notices } = frozen(dir);
    expect([...baseline.values()].map(({ bytes }) => `${bytes}`)).toEqual(["a=6\n", "b=4\n", ""]);
    expect([...visible.keys()]).toEqual([".gitignore", "docs/spec.md"]);
    expect(notices).toContain("none of the uncommitted changes to: src/b.sh");
  });
});

describe("a win in a repository", () => {
  test("case 15: two edits, a new file and a deletion are evaluated, and exported as a patch and a branch", async () => {
    const { dir, git } = repository({
      script: [{ "docs/spec.md": "" }, WIN],
      problem: { include: ["secret.log"] },
      files: { "problem/secret.log": "hush" },
    });
    writeFileSync(join(dir, "problem/src/b.sh"), "b=5\n");
    const checkout = () => [git("status", "--porcelain"), git("rev-parse", "HEAD"), git("diff")];
    const before = checkout();
    const { json, stderr } = await run(dir);
    expect(json).toMatchObject({ baseline_score: 11, champion_score: 3, candidates: 1 });
    expect(stderr).toContain("refused: docs/spec.md is not part of the candidate");

    const exportAs = (...args) => pawl(dir, ["champion", json.run_id, "--export", ...args]);
    await exportAs("win.patch");
    await exportAs("pawl/win", "--as", "branch");
    expect(checkout()).toEqual(before);
    expect(git("diff", "--name-status", "pawl/win^", "pawl/win")).toBe(
      "M\tsrc/a.sh\nM\tsrc/b.sh\nA\tsrc/new.sh\nD\tsrc/unused.sh\n",
    );
    expect(git("diff", "--name-only", "main", "pawl/win^")).toBe("src/b.sh\n");
    expect(await exportAs("main", "--as", "branch")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("already exists"),
    });
    git("add", ".");
    git("apply", "--index", "../win.patch");
    expect(git("diff", "--cached", "pawl/win")).toBe("");
  });

  test(
    "case 14: a file that the agent commits and one that it leaves untracked both count, and litter does not",
    SLOW,
    async () => {
      const command =
        "echo '. ./src/new.sh' >src/a.sh; git commit -qam mine; echo a=1 >src/new.sh; echo x >build.log";
      const vendor = await startVendor((_, turn) =>
        turn > 0 ? {} : { calls: [call("run_command", { command })] },
      );
      const { dir } = repository({ run: vendor.config });
      const { json } = await run(dir, [], env);
      expect(toolResults(vendor.requests.at(-1))).toEqual(["Exit code 0."]);
      expect(
        Object.keys((await pawl(dir, ["champion", json.run_id, "--json"])).json.files),
      ).toEqual(["src/a.sh", "src/new.sh"]);
      const shown = await pawl(dir, ["champion", json.run_id]);
      expect(shown.stdout, shown.stderr).toMatch(/\+\. \.\/src\/new\.sh.*\+a=1/s);
    },
  );

  test(
    "case 11, and the other tools: a failed edit or a changed protected file costs no evaluation",
    SLOW,
    async () => {
      const calls = [
        call("list_files"),
        call("search_files", { query: "ANSWER" }),
        call("edit_file", { path: "src/a.sh", edits: [{ search: "a=9", replace: "a=1" }] }),
        call("run_command", { command: "echo >>docs/spec.md; echo a=1 >src/a.sh" }),
        call("run_eval"),
      ];
      const vendor = await startVendor((_, turn) => (turn > 0 ? {} : { calls }));
      const { json } = await run(repository({ run: vendor.config }).dir, [], env);
      const [listing, matches, edit, , verdict] = toolResults(vendor.requests.at(-1));
      expect(listing).toContain(
        "bench.sh (read-only)\ncandidate.sh\ndocs/spec.md (read-only)\nsrc/a.sh",
      );
      expect(matches).toMatch(/docs\/spec\.md:1: The answer is 42/);
      expect(listing + matches).not.toContain("check.sh");
      expect(edit).toContain("nothing was changed: the search text of edit 1 is not in the file");
      expect(verdict).toContain("Refused before the gate: docs/spec.md is read-only");
      expect(json.candidates).toBe(0);
    },
  );

  test("a long file is read in parts, with nothing lost between them", SLOW, async () => {
    const source = scoring(10, "# a line of padding\n".repeat(3_000));
    const vendor = await startVendor((request, turn) => {
      const from_line =
        turn === 0 ? 1 : Number(/from_line (\d+)/.exec(toolResults(request).at(-1))?.[1]);
      return from_line ? { calls: [call("read_file", { path: "candidate.sh", from_line })] } : {};
    });
    await run(project({ run: vendor.config, files: { "problem/candidate.sh": source } }), [], env);
    const parts = toolResults(vendor.requests.at(-1)).map(
      (part) => /^```\n(.*\n)```/s.exec(part)[1],
    );
    expect([parts.length, parts.join("")]).toEqual([2, source]);
  });
});

describe("case 13: EVOLVE-BLOCK regions", () => {
  const source = (head, body, tail = "tail") =>
    `${head}\n# EVOLVE-BLOCK-START\n${body}\n# EVOLVE-BLOCK-END\n${tail}\n`;
  const problem = { scope: { include: ["a"], exclude: [], ignores: [] } };
  const reasonFor = (text) =>
    refuse(
      problem,
      new Map([["a", textFile(text)]]),
      new Map([["a", textFile(source("head", "old"))]]),
    );

  test.each([source("head", "new\nlines"), source("head  \n", "new").replaceAll("\n", "\r\n")])(
    "%j is allowed",
    (text) => {
      expect(reasonFor(text)).toBeUndefined();
    },
  );

  test.each([
    [source("changed", "old"), "line 1 of a"],
    [source("head", "old", "tail\nmore"), "line 6 of a"],
    [source("head", "# EVOLVE-BLOCK-END\nsneak\n# EVOLVE-BLOCK-START"), "line 4 of a"],
    ["head\n# EVOLVE-BLOCK-START\nall mine", "the end of a"],
  ])("%j is refused, at %s", (text, where) => expect(reasonFor(text)).toContain(where));

  test("an edit outside the region is refused before evaluation", SLOW, async () => {
    const marked = (answer, score) => source(`answer=${answer}`, `score=${score}`, "");
    const dir = project({
      script: [marked("42;", 1), marked(42, 5)],
      files: { "problem/candidate.sh": marked(42, 10) },
    });
    expect((await run(dir)).json).toMatchObject({ champion_score: 5, candidates: 1 });
    expect(eventsOf(dir, "notice.given")[0].text).toContain(
      "line 1 of candidate.sh is outside them",
    );
  });
});

for (const sandbox of ["bwrap", "docker"]) {
  suite(`set-up and data, in ${sandbox}`, [sandbox], () => {
    test("set-up alone has a network, runs once, and serves the gate and the coders; data is read-only", async () => {
      let fetches = 0;
      const registry = createServer((_, response) => response.end(`${++fetches}`)).listen(
        0,
        "127.0.0.1",
      );
      await once(registry, "listening");
      onTestFinished(() => void registry.close());
      const fetch = `node -e 'fetch("http://127.0.0.1:${registry.address().port}").then((r) => r.text()).then(console.log)'`;
      const command = `cat deps/lib big/table; ${fetch} 2>/dev/null; touch big/new; echo 'answer=42; score=$(cat deps/lib)' >candidate.sh`;
      const vendor = await startVendor((_, turn) =>
        turn > 0 ? {} : { calls: [call("run_command", { command })] },
      );
      const dir = project({
        run: vendor.config,
        problem: {
          data: ["big"],
          visible: ["big"],
          entrypoints: {
            setup: "sh setup.sh",
            correctness: "sh check.sh {candidate}",
            benchmark: "sh bench.sh {candidate}",
          },
          correctness: undefined,
        },
        files: {
          "problem/setup.sh": `mkdir deps; ${fetch} >deps/lib`,
          "problem/candidate.sh": scoring("$(cat big/table)"),
        },
      });
      const data = folder({ table: "77\n" });
      execFileSync("chmod", ["a+rwx", data]);
      symlinkSync(data, join(dir, "problem/big"));
      const { json, stderr } = await run(dir, ["--sandbox", sandbox], env);
      expect(json, stderr).toMatchObject({ baseline_score: 77, champion_score: 1 });
      expect(toolResults(vendor.requests.at(-1))[0]).toMatch(
        /```\n1\n77\n```.*Read-only file system/s,
      );
      expect(fetches).toBe(1);
      expect(readFileSync(join(json.run_dir, "ledger.db")).includes(sha256("77\n"))).toBe(false);
    });
  });
}

suite("a peer's problem", ["python"], () => {
  test("an OpenEvolve folder runs as it is, with its markers enforced", SLOW, async () => {
    const program = (value) => `# EVOLVE-BLOCK-START\nVALUE = ${value}\n# EVOLVE-BLOCK-END\n`;
    const dir = folder({
      "oe/initial_program.py": program(1),
      "oe/evaluator.py":
        'import runpy\ndef evaluate(path):\n    return {"mine": runpy.run_path(path)["VALUE"]}\n',
      "script.json": JSON.stringify([`${program(9)}more = 1`, program(2)]),
      "run.yaml": {
        problem: "oe",
        peer: { metric: "mine" },
        coders: [{ adapter: "scripted", script: "script.json" }],
        policies: { max_iterations: 2 },
      },
    });
    expect((await run(dir)).json).toMatchObject({ baseline_score: 1, champion_score: 2, held: [] });
    expect(verdictsOf(dir)).toHaveLength(2);
    expect(await pawl(dir, ["validate", "oe"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('no metric "combined_score"'),
    });
  });
});
