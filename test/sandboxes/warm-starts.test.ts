/** What is kept warm between launches must carry nothing from one to the next. */

import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { createLauncher } from "../../services/evaluator/launcher.ts";
import { textFile } from "../../shared/base/files.ts";
import { limits } from "../../shared/base/limits.ts";
import { prepareSandboxes } from "../../shared/sandbox/choose.ts";
import { withSpares } from "../../shared/sandbox/spares.ts";
import { suite } from "../support/components.ts";
import { open } from "../support/sandbox-contract.ts";

const signal = new AbortController().signal;
const resources = { memoryMb: 1024, processCount: 128 };
const filesOf = (texts) =>
  new Map(Object.entries(texts).map(([path, text]) => [path, textFile(text)]));

function sandboxesOf(name) {
  const needs = { hasModelCoders: false, images: [undefined], programs: [], concealed: [] };
  return prepareSandboxes(name, randomUUID(), needs, () => {});
}

for (const name of ["none", "bwrap"]) {
  suite(`the launcher's shells, under ${name}`, [name], () => {
    test("pass any text as it is, and keep nothing for the next command", async () => {
      const { exec, sh } = await open(name);
      const text = "it's \"é\" $(id) `id` \\\n\t!! $1'";
      expect((await exec(["printf", "%s", text])).stdout).toBe(text);
      expect((await exec(["printenv", "size"], { env: { size: text } })).stdout).toBe(`${text}\n`);
      expect((await exec(["printenv", "a.b"], { env: { "a.b": "c" } })).stdout).toBe("c\n");
      await expect(exec(["echo", "a\0b"])).rejects.toThrow("null byte");
      await sh("chmod 0 /proc/self/fd/1; umask 777; ulimit -n 20");
      expect((await exec(["env"])).stdout).not.toMatch(/^(size|OLDPWD)=/m);
      expect((await sh("echo shown >/dev/stdout")).stdout).toBe("shown\n");
      // A command that ignored interrupts could not be tested for what it does on one.
      expect((await sh("kill -INT $$; echo ignored")).ending.code).toBe(130);
    });

    test("keep apart the output of commands that run at once", async () => {
      const opened = await Promise.all([0, 1, 2, 3].map(() => open(name)));
      for (let round = 0; round < 3; round++) {
        const ran = await Promise.all(
          opened.map(({ sh }, index) =>
            sh(`seq ${index + 1}000; echo ${round} >&2; exit ${index}`),
          ),
        );
        expect(
          ran.map(({ stdout, stderr, ending }) => [stdout.split("\n").length, stderr, ending.code]),
        ).toEqual([1, 2, 3, 4].map((count) => [1000 * count + 1, `${round}\n`, count - 1]));
      }
    });
  });
}

test("a workspace or a shell that has gone is a fault, and no exit code", async () => {
  const { sandbox, sh } = await open("none");
  await expect(sh("read -r _ _ _ shell _ </proc/$PPID/stat; kill -9 $shell")).rejects.toThrow(
    "ended",
  );
  expect((await sh("echo again")).stdout).toBe("again\n");
  rmSync(sandbox.workspace, { recursive: true });
  await expect(sh("true")).rejects.toThrow("has gone");
});

for (const name of ["none", "bwrap", "docker"]) {
  suite(`spares, under ${name}`, [name], () => {
    test("hold just the launch's own files, outlive their loss, and go at the end", async () => {
      const real = await sandboxesOf(name);
      const opened = [];
      const sandboxes = withSpares({
        ...real,
        async open(spec) {
          const sandbox = await real.open(spec);
          opened.push(spec.attemptId);
          // Its methods are inherited, as a pod's are.
          return Object.create(sandbox);
        },
      });
      onTestFinished(() => sandboxes[Symbol.asyncDispose]());
      const same = filesOf({ same: "0" });
      const launch = async (attemptId, texts) => {
        await using sandbox = await sandboxes.open({
          attemptId,
          layers: [{ files: same, hash: "same", mtimeMs: 0, isLasting: true }],
          files: filesOf(texts),
          lifetimeMs: 300_000,
          ...resources,
        });
        const argv = ["sh", "-c", "cat *; echo x | tee same >left"];
        return (await sandbox.exec(argv, { timeoutMs: 60_000, signal })).stdout;
      };
      expect([await launch("t1.1", { own: "1" }), await launch("t2.1", { own: "2" })]).toEqual([
        "10",
        "20",
      ]);
      await expect.poll(() => opened).toContain("spare1");
      expect(await launch("t3.1", { own: "3" })).toBe("30");
      await expect.poll(() => opened).toContain("spare2");
      expect(await launch("t4.1", { other: "4" })).toBe("40");
      expect(opened.filter((id) => id.startsWith("t"))).toEqual(["t1.1", "t2.1"]);

      const labels = async (of) => (await of.list()).map(({ attemptId }) => attemptId);
      await expect.poll(() => opened).toContain("spare3");
      await expect.poll(() => labels(real)).toEqual(["spare3"]);
      expect(await labels(sandboxes)).toEqual([]);
      for (const { id } of await real.list()) await real.remove(id);
      expect(await launch("t5.1", { own: "5" })).toBe("50");
      await sandboxes[Symbol.asyncDispose]();
      expect(await labels(real)).toEqual([]);
    });
  });
}

suite("bubblewrap", ["bwrap"], () => {
  test("gives a candidate the same sort of file system, however few of the problem's files it shares", async () => {
    const many = filesOf(
      Object.fromEntries(Array.from({ length: 200 }, (_, index) => [index, ""])),
    );
    const types = [];
    for (const files of [many, new Map()]) {
      const layers = [{ files, hash: randomUUID(), mtimeMs: 0, isLasting: true }];
      types.push((await (await open("bwrap", { layers })).sh("stat -f -c %T .")).stdout);
    }
    expect(types).toEqual([expect.stringMatching(/\w/), types[0]]);
  });
});

test("a spare reports the deletion of a file that was copied into it", async () => {
  await using sandboxes = withSpares(await sandboxesOf("none"));
  const spec = { ...resources, lifetimeMs: 300_000, files: new Map(), attemptId: "t1.1" };
  const touchedInSpare = async () => {
    await using sandbox = await sandboxes.open({
      ...spec,
      layers: [{ files: filesOf({ old: "" }), mtimeMs: 0 }],
    });
    await sandbox.exec(["rm", "old"], { timeoutMs: 60_000, signal });
    const { touched } = await sandbox.changes({ keep: () => true, limit: limits.build });
    return sandbox.workspace.includes("_spare") && [...touched];
  };
  await expect.poll(touchedInSpare).toEqual(["old"]);
});

suite("the Python guard", ["python"], () => {
  test("is not compiled again for each launch", async () => {
    const launcher = createLauncher({
      sandboxes: await sandboxesOf("none"),
      attemptId: "t1.1",
      signal,
    });
    const { stderr, tamperSignals: signs } = await launcher.launch({
      files: filesOf({ "bench.py": "import mine", "mine.py": "import time; time.time = int" }),
      argv: ["python3", "-v", "bench.py"],
      guard: { candidate: ["mine.py"], evaluator: { all: new Set(["bench.py"]), hidden: [] } },
      ...{ timeoutMs: 60_000, resources },
    });
    expect(stderr).toMatch(/code object from '.*pawl_guard\/__pycache__\/patches\./);
    expect(signs.map(({ key }) => key)).toEqual(["patched:time.time"]);
  });
});
