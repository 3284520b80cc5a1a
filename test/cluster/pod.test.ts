/** What is particular to pods. */
import { pbkdf2Sync, randomBytes, randomUUID } from "node:crypto";
import { expect, onTestFinished, test, vi } from "vitest";
import { textFile } from "../../shared/base/files.ts";
import { limits } from "../../shared/base/limits.ts";
import { podSandboxes, whyNoPods } from "../../shared/sandbox/pod.ts";
import { podOptionsFrom } from "../../shared/sandbox/pod-options.ts";
import { eventsOf, pawl, project } from "../support/project.ts";
import { open } from "../support/sandbox-contract.ts";
import { freshNamespace } from "./namespace.ts";

const { admin, namespace, pods } = freshNamespace();
const spec = { attemptId: "t1.1", files: new Map(), memoryMb: 128, lifetimeMs: 60_000 };
const sandboxesWith = (options) =>
  podSandboxes(randomUUID(), { ...podOptionsFrom(process.env), ...options });

test("a command has no privilege and no token, and cannot end the container", async () => {
  const { sh } = await open("pod");
  const { stdout } = await sh(
    "id -u; grep -E '^(CapBnd|NoNewPrivs|Seccomp):' /proc/self/status; ls /var/run/secrets",
  );
  expect(stdout).toBe("1000\nCapBnd:\t0000000000000000\nNoNewPrivs:\t1\nSeccomp:\t2\n");
  await sh("for signal in INT TERM KILL; do kill -s $signal 1; done; (sleep 600 &); kill -9 -1");
  await expect.poll(async () => (await sh("grep -l zombie /proc/[0-9]*/status")).stdout).toBe("");
  expect((await pods())[0].status.containerStatuses[0].restartCount).toBe(0);
});

test("large files, unreadable files and long, awkward arguments all get through", async () => {
  const bytes = randomBytes(40 * 2 ** 20);
  const long = `${"folder/".repeat(30)}é`;
  const files = { large: { mode: "file", bytes }, [long]: textFile("deep") };
  const { sandbox, exec, sh } = await open("pod", { files });
  await sh("chmod 0 large folder");
  const { files: found } = await sandbox.changes({ keep: () => true, limit: limits.problem });
  expect([found.get("large").bytes.equals(bytes), found.get(long)]).toEqual([true, files[long]]);

  const words = ["'", "''", "", "a'b\"c\n\n", "$(id) `id` \\", "€".repeat(15_000)];
  const ran = await exec(["sh", "-c", 'printf "%s|" "$GIVEN" "$@"', "sh", ...words], {
    env: { GIVEN: words[3] },
  });
  expect(ran.stdout).toBe(`${[words[3], ...words].join("|")}|`);
});

test("no output is lost to a reader that lags behind the command", async () => {
  const { sh } = await open("pod");
  let byteCount = 0;
  const onOutput = (_, chunk) => {
    byteCount += chunk.length;
    // Work that keeps this process from its socket, as a busy worker's would.
    pbkdf2Sync("", "", Math.ceil(chunk.length / 6), 32, "sha256");
  };
  const ran = await sh("head -c 15000000 /dev/zero; echo last", { onOutput });
  expect([byteCount, ran.stdout.slice(-5)]).toEqual([15_000_005, "last\n"]);
});

test("a command that takes its container down for want of memory fails, and the files remain", async () => {
  vi.stubEnv("PAWL_POD_RESERVED", "true");
  vi.stubEnv("PAWL_POD_CPUS", "0.5");
  onTestFinished(() => void vi.unstubAllEnvs());
  const { sh } = await open("pod", { memoryMb: 64, files: { kept: textFile("still here") } });
  // Under cgroup v1 the kernel ends one process only, so the container's own is put first in line.
  // That counts for as much as the whole limit, so no other process may hold nearly as much.
  const ran = await sh(`echo 1000 >/proc/1/oom_score_adj
    for _ in 1 2 3 4; do dd if=/dev/zero bs=24M count=1 | sleep 600 & done; wait`);
  expect(ran.ending).toEqual({ kind: "exited", code: 137 });
  expect((await sh("cat kept")).stdout).toBe("still here");
  expect((await pods())[0].status.containerStatuses[0].restartCount).toBe(1);
});

test("a pod that is deleted under a command is a fault, and not the command's failure", async () => {
  const { sh } = await open("pod");
  const [{ metadata }] = await pods();
  const onOutput = () => admin.deleteNamespacedPod({ namespace, name: metadata.name });
  await expect(sh("echo up; sleep 600", { onOutput })).rejects.toThrow(metadata.name);
});

test("a pod that cannot start says why, one that is no longer wanted stops waiting, and neither stays", async () => {
  await expect(
    sandboxesWith({ pullPolicy: "Never" }).open({ ...spec, image: "pawl-test-absent:1" }),
  ).rejects.toThrow(/ErrImageNeverPull.*pawl-test-absent:1/);

  const abort = new AbortController();
  const nowhere = sandboxesWith({ nodeSelector: { pool: "absent" } });
  const opening = nowhere.open({ ...spec, signal: abort.signal });
  await expect.poll(pods).toHaveLength(1);
  abort.abort();
  await expect(opening).rejects.toThrow("aborted");
  expect(await pods()).toEqual([]);
});

test("a namespace in which Pawl has no rights is named, with the cluster's reason", async () => {
  expect(await whyNoPods({ namespace: `${namespace}-other` })).toMatch(
    /^cannot list pods in the namespace \S+-other: pods is forbidden/,
  );
});

test("--sandbox pod: a CLI coder reaches its tools through the tunnel, and no pod is left", async () => {
  // A sealed problem with no input takes the fewest launches.
  const dir = project({
    problem: {
      visible: ["agent.sh"],
      entrypoints: undefined,
      correctness: undefined,
      sealed: { solve: "cp candidate.sh {output}", judge: "sh bench.sh {output}" },
    },
    files: { "problem/agent.sh": "echo score=5 >candidate.sh; pawl-tool run_eval" },
    run: { coders: [{ id: "c", adapter: "command", command: "sh agent.sh" }] },
  });
  const { json, stderr } = await pawl(dir, ["run", "run.yaml", "--json", "--sandbox", "pod"]);
  expect(json, stderr).toMatchObject({ status: "done", champion_score: 5 });
  const { attemptId } = eventsOf(dir, "message.recorded")[0];
  const transcript = await pawl(dir, ["ledger", json.run_id, "--transcript", attemptId]);
  expect(transcript.stdout).toContain("Candidate #1: new best");
  expect(await pods()).toEqual([]);
});
