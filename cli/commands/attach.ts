/** `attach`, and `pawl` with no command: one session, under whichever face suits the terminal. */
import { InputError } from "../../shared/base/errors.ts";
import type { Result } from "../io/output.ts";
import { enter } from "../terminal/commands.ts";
import { greet } from "../terminal/greeting.ts";
import { type Face, Session, type Setting } from "../terminal/session.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export async function attach(
  id: string | undefined,
  { plain, json, ...setting }: Setting & { plain?: boolean; json?: boolean },
): Promise<Result> {
  if (json) throw new InputError('the terminal has no JSON form. Try "pawl status RUN --json".');
  const hasScreen = process.stdin.isTTY && process.stdout.isTTY && process.env.TERM !== "dumb";
  const face = hasScreen && !plain ? await loadView() : (await import("../terminal/repl.ts")).repl;
  const session = new Session(setting);
  const leave = (): void => session.leave();
  await greet(session, id);
  // Not `once`: Ink ends the process on a signal for which it finds no other listener.
  for (const signal of SIGNALS) process.on(signal, leave);
  try {
    await face(session, (line) => enter(session, line));
  } finally {
    leave();
    for (const signal of SIGNALS) process.off(signal, leave);
  }
  return { json: null, lines: session.farewell() };
}

/** React chooses its build as it loads, and the one for development keeps a record of every frame. */
async function loadView(): Promise<Face> {
  const { NODE_ENV } = process.env;
  process.env.NODE_ENV = "production";
  try {
    return (await import("../terminal/view/view.ts")).view;
  } finally {
    if (NODE_ENV === undefined) delete process.env.NODE_ENV;
    else process.env.NODE_ENV = NODE_ENV;
  }
}
