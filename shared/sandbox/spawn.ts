/**
 * Starts a marked command on the host. Node forks its whole heap for each child, which can take as
 * long as a small evaluator runs and stops every service meanwhile. So an idle shell does it instead.
 */

import { type ChildProcessByStdio, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, constants, mkdtempSync, openSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import * as os from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import { finished } from "node:stream/promises";
import which from "which";
import { canMark, kill, killMarked, marked, moment } from "./process-tree.ts";
import type { Command } from "./supervise.ts";
import { isPlainName, quote } from "./waiting-shell.ts";

export interface Start {
  cwd: string;
  env: Record<string, string>;
  mark: string;
  hasStdin: boolean;
}

const bash = which.sync("bash", { nothrow: true });
const idle = new Set<Shell>();

/** `$1` is a folder for its three named pipes. It answers each command with a line, and ends when Pawl does. */
const SHELL = `trap 'cd /; rm -rf "$1"' EXIT
mkfifo "$1/in" "$1/out" "$1/err" && echo ready || exit
export -n PATH PWD OLDPWD
while read -r size && read -r -N "$size" command; do eval "$command"; done`;

export async function start(argv: readonly string[], how: Start): Promise<Command> {
  if (!canMark || !bash || !Object.keys(how.env).every(isPlainName)) return fork(argv, how);
  const [shell = new Shell(bash)] = idle;
  if (!idle.delete(shell)) await shell.answer();
  return shell.run(argv, how);
}

function fork(argv: readonly string[], { cwd, env, mark, hasStdin }: Start): Command {
  const [program = "", ...args] = marked(mark, argv);
  const options = { cwd, env, detached: true };
  const child = hasStdin
    ? spawn(program, args, options)
    : spawn(program, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
  const exited = once(child, "exit").then(
    ([code, signal]) => code ?? 128 + os.constants.signals[signal as NodeJS.Signals],
  );
  const killTree = async (): Promise<void> => {
    if (child.pid !== undefined) kill(-child.pid);
    await killMarked(mark);
  };
  const { stdin, stdout, stderr } = child;
  return { stdin: stdin ?? undefined, stdout, stderr, exited, killTree };
}

class Shell {
  readonly #folder = mkdtempSync(join(os.tmpdir(), "pawl-pipes-"));
  readonly #child: ChildProcessByStdio<Writable, Readable, null>;
  readonly #answers: AsyncIterator<string>;

  constructor(program: string) {
    this.#child = spawn(program, ["--norc", "-c", SHELL, "pawl-launcher", this.#folder], {
      ...{ cwd: "/", env: { PATH: process.env.PATH }, detached: true },
      stdio: ["pipe", "pipe", "ignore"],
    });
    // However it fails, its answers end, and that is what is reported.
    for (const part of [this.#child, this.#child.stdin]) part.on("error", () => {});
    this.#child.on("close", () => this.#forget()).unref();
    this.#answers = createInterface({ input: this.#child.stdout })[Symbol.asyncIterator]();
  }

  /** An idle shell does not keep Pawl from ending. */
  async answer(): Promise<string> {
    const output = (this.#child.stdout as Socket).ref();
    const { value, done } = await this.#answers.next();
    output.unref();
    if (done) throw new Error("the shell that starts commands has ended");
    return value;
  }

  run(argv: readonly string[], { cwd, env, mark, hasStdin }: Start): Command {
    const variables = Object.entries(env).map(([name, value]) => `export ${name}=${quote(value)};`);
    const input = hasStdin ? '"$1/in"' : "/dev/null";
    const exec = `exec ${argv.map(quote).join(" ")} <${input} >"$1/out" 2>"$1/err"`;
    const line = `cd ${quote(cwd)} && { (ulimit -x ${mark}; ${variables.join("")} ${exec}); echo $?; } || echo`;
    const [stdout, stderr] = [this.#open("out"), this.#open("err")];
    const stdin = hasStdin ? this.#open("in") : undefined;
    const since = moment();
    this.#child.stdin.write(`${Buffer.byteLength(line)}\n${line}`);
    const exited = this.answer().then((code) =>
      code ? Number(code) : Promise.reject(new Error(`the workspace ${cwd} has gone`)),
    );
    const killTree: Command["killTree"] = async (ending) => {
      // A command that has only just been started may not carry its mark yet.
      if (ending?.kind !== "exited") this.#end();
      await killMarked(mark, since);
      stdin?.destroy();
      if (ending?.kind !== "exited") return;
      // A pipe that some process still holds would carry its words into the next command's output.
      Promise.all([finished(stdout), finished(stderr)]).then(
        () => this.#child.stdout.readable && idle.add(this),
        () => this.#end(),
      );
    };
    return { stdin, stdout, stderr, exited, killTree };
  }

  /** The last command may have changed the pipe's mode. */
  #open(name: "in" | "out" | "err"): Socket {
    const path = join(this.#folder, name);
    chmodSync(path, 0o600);
    const writable = name === "in";
    // A pipe that has no reader yet cannot be opened for writing alone.
    const fd = openSync(
      path,
      (writable ? constants.O_RDWR : constants.O_RDONLY) | constants.O_NONBLOCK,
    );
    return new Socket({ fd, readable: !writable, writable });
  }

  #end(): void {
    const { pid, exitCode, signalCode } = this.#child;
    if (pid !== undefined && exitCode === null && signalCode === null) kill(-pid);
    this.#forget();
  }

  #forget(): void {
    idle.delete(this);
    rmSync(this.#folder, { recursive: true, force: true });
  }
}
