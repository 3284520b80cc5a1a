/** The sandboxes that need no cluster. test/cluster holds pods to the same contract. */
import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { chooseSandbox, fleetSandboxes } from "../shared/sandbox/choose.ts";
import { suite } from "./support/components.ts";
import { folder } from "./support/project.ts";
import { open, sandboxContract } from "./support/sandbox-contract.ts";

for (const name of ["none", "bwrap", "docker"]) {
  suite(`${name} sandbox`, [name], () => sandboxContract(name));
}

suite("bubblewrap's view of the host", ["bwrap", "python"], () => {
  test("shows a virtualenv and a tool under the home directory, read-only, and nothing beside them", async () => {
    const home = folder({
      ".ssh/id": "hush",
      "project/notes": "hush",
      "bin/other": "hush",
      ".local/share/keys": "hush",
    });
    const venv = join(home, "project/.venv");
    execFileSync("python3", ["-m", "venv", "--without-pip", venv]);
    const install = "import site; open(site.getsitepackages()[0] + '/mine.py', 'w').write('x = 7')";
    execFileSync(join(venv, "bin/python3"), ["-c", install]);
    mkdirSync(join(home, ".local/bin"));
    symlinkSync(process.execPath, join(home, ".local/bin/node"));
    vi.stubEnv("HOME", home);
    vi.stubEnv("PATH", `${venv}/bin:${home}/bin:${home}/.local/bin:/usr/bin:/bin`);
    onTestFinished(() => void vi.unstubAllEnvs());

    const { sh } = await open("bwrap");
    expect((await sh("python3 -c 'import mine; print(mine.x)'")).stdout).toBe("7\n");
    expect((await sh("node -p process.version")).stdout).toBe(`${process.version}\n`);
    expect((await sh(`grep -rlx hush ${home}; touch ${venv}/bin/x && echo wrote`)).stdout).toBe("");
  });

  test("conceals a problem that lies inside a system folder", async () => {
    expect((await (await open("bwrap")).sh("ls /usr/share/doc")).stdout).not.toBe("");
    expect(
      (await (await open("bwrap", { concealed: ["/usr/share/doc"] })).sh("ls /usr/share/doc"))
        .stdout,
    ).toBe("");
  });
});

test("a fleet mounts no path that a problem names", async () => {
  const sandboxes = await fleetSandboxes("none", "fleet", () => {});
  await expect(sandboxes.open({ mounts: [{ path: "corpus", source: folder() }] })).rejects.toThrow(
    "not the problem's data corpus",
  );
});

describe("--sandbox auto", () => {
  const choose = (working, needs) =>
    chooseSandbox("auto", { images: [undefined], ...needs }, async (name) =>
      working.includes(name) ? undefined : "absent",
    );

  test.each([
    ["bwrap", ["bwrap", "docker"], { hasModelCoders: true }],
    ["docker", ["bwrap", "docker"], { hasModelCoders: false, images: ["mine:1"] }],
    ["docker", ["docker"], { hasModelCoders: true }],
    ["none", ["docker"], { hasModelCoders: false }],
  ])("takes %s, given %j and %j", async (expected, working, needs) => {
    expect((await choose(working, needs)).name).toBe(expected);
  });

  test("never runs model-written code unisolated", async () => {
    await expect(choose([], { hasModelCoders: true })).rejects.toThrow("only with --sandbox none");
  });
});

suite("a Docker sandbox", ["docker"], () => {
  test("is not restarted after a timeout, which the engine does not always survive", async () => {
    const { sh } = await open("docker");
    const startOfInit = async () => (await sh("cut -d ' ' -f 22 /proc/1/stat")).stdout;
    const before = await startOfInit();
    expect(before).toMatch(/^\d+\n$/);
    expect((await sh("sleep 60", { timeoutMs: 1_000 })).ending.kind).toBe("timed-out");
    expect(await startOfInit()).toBe(before);
  });
});
