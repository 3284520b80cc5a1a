/** A session for an agent that is already running, or for a person. `pawl join` is the other end. */
import { addAbortListener } from "node:events";
import type { CoderStop } from "../../../shared/events/events.ts";
import {
  decodeFiles,
  encodeFiles,
  type JoinedSession,
  type Leaving,
  ToolRequest,
} from "../../../shared/protocol/join.ts";
import type { AgentSession } from "../attempt/session.ts";
import { openToolServer } from "../attempt/tool-server.ts";
import { runTools } from "../tools/tools.ts";

export async function hostOutsideAgent(session: AgentSession): Promise<CoderStop | undefined> {
  const { api, job, lease, worktree, signal } = session.attempt;
  const over = Promise.withResolvers<void>();
  const tools = runTools(session);
  let hasGuest = lease.iteration.number > 1;
  using toolServer = await openToolServer(async (request, path) => {
    hasGuest = true;
    if (path === "/seat") {
      const { system, prompt, scope } = lease.context;
      const files = encodeFiles(await worktree.checkout());
      return Response.json({
        pack: [system, ...prompt].join("\n\n"),
        tools: tools.specs,
        ignores: scope.ignores,
        files,
      } satisfies JoinedSession);
    }
    const { name, json, files } = ToolRequest.parse(await request.json());
    if (files) worktree.adopt(decodeFiles(files));
    if (name !== "next") return new Response(await tools.use(name, json));
    const verdict = await session.submitEdits();
    // The answer goes out before the tool server closes.
    setImmediate(over.resolve);
    const taken = (files ?? []).map(([path]) => path).filter((path) => worktree.isEditable(path));
    return Response.json({ verdict: verdict ?? "", taken } satisfies Leaving, {
      headers: { connection: "close" },
    });
  });
  await api.openSession(job, toolServer.socket);
  using _clock = session.whenTimeIsUp(over.resolve);
  using _abort = addAbortListener(signal, () => over.reject(signal.reason));
  await over.promise;
  return hasGuest
    ? undefined
    : { cause: "fault", reason: "nobody joined within policies.iteration_timeout_seconds" };
}
