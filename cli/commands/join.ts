/** `join`: an agent that is already running, or a person, takes an external coder's seat. */
import { resolve } from "node:path";
import { quote } from "shlex";
import { displayPath } from "../../shared/config/paths.ts";
import { InputError } from "../../shared/errors.ts";
import { TOOL_USAGE } from "../../shared/seat.ts";
import { enclosingWorktree, Guest } from "../guest.ts";
import type { Result } from "../output.ts";
import { openRun, type Where } from "../run-handle.ts";
import { pawl } from "../summary.ts";

interface Options extends Where {
  coder?: string;
  dir?: string;
  mcp?: boolean;
}

const noInput = { type: "object", properties: {} };
const SEAT_TOOLS = [
  {
    name: "get_pack",
    description:
      "Get your task, the champion, recent verdicts and your worktree's path. Call this first.",
    parameters: noInput,
  },
  {
    name: "next",
    description:
      "End this iteration. Submits any edits, resets your worktree to the best version, and returns the next pack.",
    parameters: noInput,
  },
];

export async function join(
  id: string,
  tool: string | undefined,
  json: string | undefined,
  options: Options,
): Promise<Result> {
  const run = await openRun(id, options);
  const { runId, settings } = await run.state();
  const seats = settings.coders
    .filter(({ agent }) => agent.adapter === "external")
    .map((coder) => coder.id);
  const coderId = options.coder ?? (seats.length === 1 ? seats[0] : undefined);
  if (seats.length === 0)
    throw new InputError(
      'this run has no seat. Give its run file a coder with "adapter: external".',
    );
  if (!coderId || !seats.includes(coderId))
    throw new InputError(`give --coder one of: ${seats.join(", ")}`);
  const guest = new Guest(
    run,
    coderId,
    resolve(options.dir ?? enclosingWorktree(process.cwd()) ?? `${runId}-${coderId}`),
  );
  if (tool !== undefined) {
    const answer = await guest.use(tool, json ?? "{}");
    return { json: { answer }, lines: [answer], exitCode: answer.startsWith("Error") ? 2 : 0 };
  }

  const { pack, tools } = await guest.sit();
  if (options.mcp) {
    const [{ serveStdio }, { mcpServer }] = await Promise.all([
      import("@modelcontextprotocol/server/stdio"),
      import("../../shared/mcp.ts"),
    ]);
    const use = async (name: string, input: string): Promise<string> =>
      name === "get_pack"
        ? `${(await guest.sit()).pack}\n\n# Your worktree\n${guest.dir}`
        : guest.use(name, input);
    serveStdio(() => mcpServer([...SEAT_TOOLS, ...tools], use));
    return { json: undefined, lines: [] };
  }
  const command = `${pawl} join ${options.server ? run.args : quote(run.dir)} --coder ${quote(coderId)} --dir ${quote(guest.dir)}`;
  const lines = [
    pack,
    `\n# Your seat\nEdit the files in ${displayPath(guest.dir)}, then use:\n  ${command} TOOL`,
    `where TOOL is next, to end the iteration, or one of:\n${TOOL_USAGE}`,
  ];
  return { json: { coder: coderId, worktree: guest.dir, pack, command }, lines };
}
