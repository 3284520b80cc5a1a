/** A seat for an agent that is already running, or for a person. `pawl join` is the other end. */
import { addAbortListener } from "node:events";
import type { Retirement } from "../../../shared/ledger/events.ts";
import {
  decodeFiles,
  encodeFiles,
  type Leaving,
  type Seating,
  ToolRequest,
} from "../../../shared/seat.ts";
import { openCounter } from "../counter.ts";
import type { Desk } from "../desk.ts";
import { runTools } from "../tools/tools.ts";

export async function holdSeat(desk: Desk): Promise<Retirement | undefined> {
  const { api, job, lease, worktree, signal } = desk.attempt;
  const over = Promise.withResolvers<void>();
  const tools = runTools(desk);
  let hasGuest = lease.iteration.number > 1;
  using counter = await openCounter(async (request, path) => {
    hasGuest = true;
    if (path === "/seat") {
      const { system, prompt, scope } = lease.pack;
      const files = encodeFiles(await worktree.checkout());
      return Response.json({
        pack: [system, ...prompt].join("\n\n"),
        tools: tools.specs,
        ignores: scope.ignores,
        files,
      } satisfies Seating);
    }
    const { name, json, files } = ToolRequest.parse(await request.json());
    if (files) worktree.adopt(decodeFiles(files));
    if (name !== "next") return new Response(await tools.use(name, json));
    const verdict = await desk.submitEdits();
    // The answer goes out before the counter closes.
    setImmediate(over.resolve);
    const taken = (files ?? []).map(([path]) => path).filter((path) => worktree.isEditable(path));
    return Response.json({ verdict: verdict ?? "", taken } satisfies Leaving, {
      headers: { connection: "close" },
    });
  });
  await api.openSeat(job, counter.socket);
  using _clock = desk.whenTimeIsUp(over.resolve);
  using _abort = addAbortListener(signal, () => over.reject(signal.reason));
  await over.promise;
  return hasGuest
    ? undefined
    : { cause: "fault", reason: "nobody joined within policies.iteration_timeout_seconds" };
}
