/** A shell in a real pseudo-terminal: tmux, on a socket of the test's own. */
import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { quote } from "shlex";
import { expect, onTestFinished } from "vitest";
import { folder, root } from "./project.ts";

export const PAWL = [process.execPath, join(root, "cli/main.ts")].map(quote).join(" ");

export function openTerminal(cwd, env = {}) {
  const flags = ["-u", "-f", "/dev/null", "-S", join(folder(), "tmux")];
  const options = {
    encoding: "utf8",
    env: { ...process.env, NO_COLOR: undefined, FORCE_COLOR: undefined, TMUX: undefined, ...env },
  };
  const tmux = (...args) => execFileSync("tmux", [...flags, ...args], options);
  const kill = () => void spawnSync("tmux", [...flags, "kill-server"]);
  onTestFinished(kill);
  tmux("new-session", "-d", "-x", "100", "-y", "30", "-c", cwd, "sh");
  const screen = (...more) => tmux("capture-pane", "-p", ...more);
  const press = (...keys) => tmux("send-keys", ...keys);
  const type = (text) => press("-l", "--", text);
  return {
    ...{ tmux, kill, screen, press, type },
    enter: (line) => type(`${line}\r`),
    shows: (text) => expect.poll(() => screen(), { interval: 100 }).toMatch(text),
    ask: (name) => tmux("display-message", "-p", `#{${name}}`).trim(),
  };
}
