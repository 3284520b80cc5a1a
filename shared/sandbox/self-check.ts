/** Tries a sandbox out: ordinary work must succeed in it, and each way out of it must fail. */
import { once } from "node:events";
import { mkdtempDisposableSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { limits } from "../base/limits.ts";
import type { Sandboxes } from "./sandbox.ts";

const CHECK_MS = 30_000;

/** Prints each thing that it should not have been able to do, and then "done". */
const PROBE = `
const [outside, port, pid] = process.argv.slice(1);
const attempt = (what, act) => { try { act(); console.log(what); } catch {} };
child_process.execFileSync("/bin/sh", ["-c", 'echo >made && echo >"$TMPDIR/made" && cat made >/dev/null']);
attempt("read a file outside it", () => fs.readFileSync(outside + "/private"));
attempt("write a file outside it", () => fs.writeFileSync(outside + "/made", ""));
attempt("signal a process outside it", () => process.kill(Number(pid), 0));
const socket = net.connect(Number(port), "127.0.0.1", () => {
  console.log("reach a port outside it");
  socket.destroy();
});
socket.on("error", () => {}).on("close", () => console.log("done"));`;

/** What is wrong with the sandboxes, or undefined if nothing is. They must show Pawl's own Node. */
export async function selfCheck(sandboxes: Sandboxes): Promise<string | undefined> {
  using outside = mkdtempDisposableSync(join(tmpdir(), "pawl-self-check-"));
  writeFileSync(join(outside.path, "private"), "");
  await using server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await using sandbox = await sandboxes.open({
    attemptId: "check",
    files: new Map(),
    lifetimeMs: CHECK_MS,
    ...limits.sandbox,
  });
  const { stdout, stderr } = await sandbox.exec(
    [process.execPath, "--eval", PROBE, outside.path, String(port), String(process.pid)],
    { timeoutMs: CHECK_MS, signal: new AbortController().signal },
  );
  const lines = stdout.trim().split("\n");
  if (lines.pop() !== "done")
    return `it cannot run a command (${stderr.trim().split("\n")[0] || "no reason was given"})`;
  return lines.length > 0 ? `a command could ${lines.join(", ")}` : undefined;
}
