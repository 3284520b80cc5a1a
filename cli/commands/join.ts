/** `join`: an agent that is already running, or a person, takes an external coder's session. */

import { resolve } from "node:path";
import { quote } from "shlex";
import { InputError } from "../../shared/base/errors.ts";
import { displayPath } from "../../shared/base/user-files.ts";
import { describeTools } from "../../shared/protocol/join.ts";
import type { Result } from "../io/output.ts";
import { pawl } from "../io/summary.ts";
import { enclosingWorktree, Guest } from "../run/guest.ts";
import { openRun, type Where } from "../run/open.ts";

interface Options extends Where {
  coder?: string;
  dir?: string;
  mcp?: boolean;
}

const noInput = { type: "object", properties: {} };
const SESSION_TOOLS = [
  {
    name: "get_pack",
    description:
      "Get your task, the champion, recent verdicts and your worktree's path. Call this first.",
    parameters: noInput,
  },
  {
    name: "next",
    description:
      "End this iteration. Submits any edits, resets your worktree to the best version, and returns the next context.",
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
  const externalIds = settings.coders
    .filter(({ agent }) => agent.adapter === "external")
    .map((coder) => coder.id);
  const coderId = options.coder ?? (externalIds.length === 1 ? externalIds[0] : undefined);
  if (externalIds.length === 0)
    throw new InputError(
      'this run has no coder for you to join as. Give its run file a coder with "adapter: external".',
    );
  if (!coderId || !externalIds.includes(coderId))
    throw new InputError(`give --coder one of: ${externalIds.join(", ")}`);
  const guest = new Guest(
    run,
    coderId,
    resolve(options.dir ?? enclosingWorktree(process.cwd()) ?? `${runId}-${coderId}`),
  );
  if (tool !== undefined) {
    const answer = await guest.use(tool, json ?? "{}");
    return { json: { answer }, lines: [answer], exitCode: answer.startsWith("Error") ? 2 : 0 };
  }

  const { pack: context, tools } = await guest.join();
  if (options.mcp) {
    const [{ serveStdio }, { mcpServer }] = await Promise.all([
      import("@modelcontextprotocol/server/stdio"),
      import("../../shared/protocol/mcp.ts"),
    ]);
    const use = async (name: string, input: string): Promise<string> =>
      name === "get_pack"
        ? `${(await guest.join()).pack}\n\n# Your worktree\n${guest.dir}`
        : guest.use(name, input);
    serveStdio(() => mcpServer([...SESSION_TOOLS, ...tools], use));
    return { json: undefined, lines: [] };
  }
  const command = `${pawl} join ${options.server ? run.args : quote(run.dir)} --coder ${quote(coderId)} --dir ${quote(guest.dir)}`;
  const lines = [
    context,
    `\n# Your session\nEdit the files in ${displayPath(guest.dir)}, then use:\n  ${command} TOOL`,
    `where TOOL is next, to end the iteration, or one of:\n${describeTools(tools)}`,
  ];
  return { json: { coder: coderId, worktree: guest.dir, pack: context, command }, lines };
}
