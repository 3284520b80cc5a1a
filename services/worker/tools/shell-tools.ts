/** The tools that run a command in an agent's worktree. */

import { z } from "zod";
import { failureExcerpt } from "../../../shared/base/failure-excerpt.ts";
import { fenced, printable } from "../../../shared/base/text.ts";
import type { Context } from "../../../shared/run/context.ts";
import type { Clock } from "../attempt/clock.ts";
import type { Worktree } from "../attempt/worktree.ts";
import { type Tool, tool } from "../toolbox/tool.ts";

type Attempt = { worktree: Worktree; clock: Clock };

const OUTPUT_CHARS = 8_000;
const MOST_SECONDS = 600;

const command = z
  .string()
  .max(100_000)
  .regex(/^[^\0]*$/);

export const runCommand: Tool<{ attempt: Attempt }> = tool(
  "run_command",
  "Run a shell command in your worktree, to build, test, move or delete files. There is no network, and nothing that it starts outlives it.",
  { command, timeout_seconds: z.number().positive().max(MOST_SECONDS).default(60) },
  ({ attempt }: { attempt: Attempt }, input) =>
    run(attempt, ["sh", "-c", input.command], input.timeout_seconds),
);

export function profileTools({ profiler, build }: Context): Tool<{ attempt: Attempt }>[] {
  if (!profiler) return [];
  const { argv, usual } = profiler;
  const about = `A shell command. ${usual ? "By default, the benchmark" : "It should run the code for a second or so"}`;
  const profile = tool(
    "profile",
    `${build ? "Build your worktree as it is now, run" : "Run"} a command under a profiler, and see where its time goes, by function and by line.`,
    { command: (usual ? command.optional() : command).describe(about) },
    async ({ attempt }: { attempt: Attempt }, input) => {
      const built = build && (await run(attempt, build.argv, MOST_SECONDS));
      if (built && !built.startsWith("Exit code 0.")) return `The build failed. ${built}`;
      const words = input.command ? ["sh", "-c", input.command] : (usual ?? []);
      return run(attempt, [...argv, ...words], MOST_SECONDS);
    },
  );
  return [profile];
}

async function run({ worktree, clock }: Attempt, argv: string[], seconds: number): Promise<string> {
  if (clock.leftMs <= 0) return "Error: the iteration's time has run out, so it was not run.";
  await clock.pauseFor(worktree.build());
  const timeoutMs = Math.ceil(Math.min(seconds * 1000, clock.leftMs + 1));
  const { ending, stdout, stderr } = await worktree.exec(argv, timeoutMs);
  const how = {
    exited: "Exit code",
    "timed-out": "Timed out",
    flooded: "Ended for printing too much",
  }[ending.kind];
  const output = [stdout, stderr]
    .filter(Boolean)
    .map((text) => fenced(failureExcerpt(printable(text), OUTPUT_CHARS)));
  return [`${how}${ending.kind === "exited" ? ` ${ending.code}` : ""}.`, ...output].join("\n");
}
