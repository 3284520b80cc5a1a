/** A shell that is started in a sandbox ahead of time, and waits there to be told what to run. */
import { once } from "node:events";
import type { Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "./supervise.ts";

/** It answers with one line when it starts, and after each script that leaves it running. */
const WAIT = `pawl_newline='
'; while echo $? && IFS= read -r pawl_line; do eval "$pawl_line"; done`;

const ANSWER_MS = 60_000;
const LAST_WORDS_MS = 200;

export const WAITING_SHELL = ["/bin/sh", "-c", WAIT];

export class WaitingShell implements AsyncDisposable {
  readonly #command: Command;
  readonly #stdin: Writable;
  #hasEnded = false;

  private constructor(command: Command) {
    this.#command = command;
    this.#stdin = (command.stdin as Writable).on("error", () => {});
    const end = (): void => {
      this.#hasEnded = true;
    };
    command.exited.then(end, end);
  }

  /** `command` is WAITING_SHELL, started with its input open. */
  static async from(command: Command): Promise<WaitingShell> {
    const shell = new WaitingShell(command);
    await shell.#answer();
    return shell;
  }

  get hasEnded(): boolean {
    return this.#hasEnded;
  }

  /** Runs a script of Pawl's own, which prints nothing and reads just `input`. Resolves with whether it succeeded. */
  async ask(script: string, input?: Buffer): Promise<boolean> {
    this.#send(script);
    if (input) this.#stdin.write(input);
    return (await this.#answer()) === "0\n";
  }

  /** The shell becomes the command. `script` must end it, and is given `argv` as its arguments. */
  run(
    script: string,
    argv: readonly string[],
    env: Readonly<Record<string, string>>,
    hasStdin: boolean,
  ): Command {
    // A shell cannot hold a variable whose name is not plain.
    const { plain = [], odd } = Object.groupBy(Object.entries(env), ([name]) =>
      isPlainName(name) ? "plain" : "odd",
    );
    const assign = ([name, value]: [string, string]): string => quote(`${name}=${value}`);
    const words = [...(odd ? ["env", ...odd.map(assign)] : []), ...argv.map(quote)];
    const lines = [
      ...plain.map((variable) => `export ${assign(variable)}`),
      hasStdin ? "" : "exec </dev/null",
      `set -- ${words.join(" ")}`,
      script,
    ];
    this.#send(lines.join("\n"));
    return { ...this.#command, stdin: hasStdin ? this.#stdin : undefined };
  }

  /** For one that was never given a command. */
  async [Symbol.asyncDispose](): Promise<void> {
    const { stdout, stderr, exited, killTree } = this.#command;
    this.#send("exit 0");
    for (const stream of [stdout, stderr]) stream.resume();
    await killTree(
      await exited.then(
        (code) => ({ kind: "exited", code }) as const,
        () => undefined,
      ),
    );
  }

  #send(script: string): void {
    this.#stdin.write(`eval ${quote(script).replaceAll("\n", `'"$pawl_newline"'`)}\n`);
  }

  async #answer(): Promise<string> {
    const { stdout, stderr, exited, killTree } = this.#command;
    const late = Promise.withResolvers<[]>();
    using _timer = setTimeout(late.resolve, ANSWER_MS, []);
    const [answer] = await Promise.race([
      once(stdout, "data"),
      exited.then(() => []),
      late.promise,
    ]);
    if (answer) return String(answer);
    // Its last words may still be on their way.
    await Promise.race([once(stderr, "readable"), sleep(LAST_WORDS_MS)]);
    await killTree(undefined);
    const said = String(stderr.read() ?? "")
      .trim()
      .slice(-500);
    throw new Error(`the sandbox's shell did not answer${said && `: ${said}`}`);
  }
}

export function isPlainName(name: string): boolean {
  return /^[a-z_]\w*$/i.test(name);
}

export function quote(word: string): string {
  if (word.includes("\0")) throw new Error("a command cannot hold a null byte");
  return `'${word.replaceAll("'", "'\\''")}'`;
}
