/** The sandboxes that need no cluster. test/cluster holds pods to the same contract. */

import { execFile, execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { suite } from "../support/components.ts";
import { folder, project, root, scoring } from "../support/project.ts";
import { open, sandboxContract } from "../support/sandbox-contract.ts";
import { call, KEY, startVendor, toolResults } from "../support/vendor.ts";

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

/** Runs Pawl's command line, with some of this machine's folders replaced for it alone. */
function pawlWith(mounts, dir, args, env = {}) {
  const argv = [
    "--dev-bind",
    "/",
    "/",
    ...mounts,
    process.execPath,
    join(root, "cli/main.ts"),
    ...args,
  ];
  const options = { cwd: dir, env: { ...process.env, ...env } };
  return new Promise((resolve) =>
    execFile("bwrap", argv, options, (_, stdout, stderr) => resolve({ stdout, stderr })),
  );
}

suite("bubblewrap's limits", ["bwrap", "python"], () => {
  test("shows the toolchains in /opt, and not the applications there or in /usr/src", async () => {
    const opt = folder({
      "tool/bin/tool": "#!/bin/sh\ncat /opt/tool/share/words",
      "tool/share/words": "the tool ran\n",
      "tool/etc/password": "hush\n",
      "shop/settings": "hush\n",
    });
    chmodSync(join(opt, "tool/bin/tool"), 0o755);
    const look =
      "tool; cat /opt/tool/etc/password /opt/shop/settings /usr/src/shop/settings 2>&-; echo end; false";
    const entrypoints = { correctness: `sh -c '${look}'`, benchmark: "true" };
    const { stderr } = await pawlWith(
      ["--bind", opt, "/opt", "--bind", opt, "/usr/src"],
      project({ problem: { entrypoints } }),
      ["validate", "problem", "--sandbox", "bwrap"],
      { PATH: `/opt/tool/bin:${process.env.PATH}` },
    );
    expect(stderr).toContain("check failed\nthe tool ran\nend\n");
  });

  const hold = (megabytes) =>
    `python3 -c 'import time; x = b"x" * (${megabytes} << 20); time.sleep(60)'`;

  test.each([
    ["processes that are each within it", `for i in 1 2 3 4; do ${hold(60)} & done; wait`],
    ["files in /dev/shm", `head -c 100000000 /dev/zero >/dev/shm/a; ${hold(60)}`],
  ])("its memory limit holds for %s", async (_, script) => {
    const { sh } = await open("bwrap", { memoryMb: 128 });
    expect(await sh(script)).toMatchObject({
      ending: { kind: "exited", code: 137 },
      stderr: "The command was ended for using more than 128 MiB of memory.\n",
    });
    expect((await sh("echo next")).stdout).toBe("next\n");
  });

  test("counts memory once when forked workers share it", async () => {
    const { exec } = await open("bwrap", { memoryMb: 128 });
    const forks = "import os\nx = b'x' * (60 << 20)\nos.fork(); os.fork()\nsum(range(10**7))";
    expect((await exec(["python3", "-c", forks])).ending).toEqual({ kind: "exited", code: 0 });
  });

  test("a coder and a candidate that fill the disk hurt only themselves", async () => {
    const fill = "cat /dev/zero >/tmp/all";
    const evaluate = (content) => [
      call("write_file", { path: "candidate.sh", content }),
      call("run_eval"),
    ];
    const turns = [
      [call("run_command", { command: fill })],
      evaluate(scoring(1, fill)),
      evaluate(scoring(5)),
    ];
    const vendor = await startVendor((_, turn) => (turns[turn] ? { calls: turns[turn] } : {}));
    const dir = project({ run: vendor.config, files: { "small/.keep": "" } });
    const small = join(dir, "small");
    const { stdout, stderr } = await pawlWith(
      ["--size", String(128 * 2 ** 20), "--tmpfs", small],
      dir,
      ["run", "run.yaml", "--json", "--sandbox", "bwrap", "--runs-dir", join(small, "runs")],
      { TMPDIR: small, MOCK_KEY: KEY },
    );
    expect(JSON.parse(stdout), stderr).toMatchObject({ status: "done", champion_score: 5 });
    const told = toolResults(vendor.requests.at(-1)).filter((text) =>
      /ended for writing/.test(text),
    );
    expect(told).toHaveLength(2);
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
