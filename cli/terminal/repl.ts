/** The plain face: lines in and lines out. Each command finishes before the next is read. */
import { createInterface } from "node:readline";
import type { Face, Line } from "./session.ts";

export const repl: Face = async (session, enter) => {
  const { stdin: input, stdout: output } = process;
  const terminal = Boolean(input.isTTY && output.isTTY && process.env.TERM !== "dumb");
  if (session.left.aborted) return;
  const reader = createInterface({ input, output, terminal, prompt: "> ", signal: session.left });
  reader.on("SIGINT", () => session.leave());
  let isPrompting = false;
  let isClosed = false;
  reader.once("close", () => {
    isClosed = true;
  });
  const prompt = (): void => {
    if (isPrompting && !isClosed) reader.prompt(true);
  };
  const print = (lines: Line[]): void => {
    // A terminal has shown what was typed. A log has not.
    const shown = lines.filter(({ source }) => source !== "typed" || !input.isTTY);
    if (shown.length === 0) return;
    if (isPrompting) output.write("\r\x1b[K");
    for (const { text, source } of shown)
      output.write(`${source === "typed" ? "> " : ""}${text}\n`);
    prompt();
  };
  // With nobody left to read, waiting for a run's end would serve no one.
  output.once("error", () => session.leave());
  print(session.lines);
  session.listeners.add(print);
  isPrompting = terminal;
  prompt();
  for await (const line of reader) {
    isPrompting = false;
    await enter(line);
    if (session.left.aborted) break;
    isPrompting = terminal;
    prompt();
  }
  if (isPrompting) output.write("\n");
  isPrompting = false;
  reader.close();
};
