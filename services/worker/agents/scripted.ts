/** Stands in for a model, and for nothing else: its proposals face the real gate. */

import { type Edits, itemFor, Moves, type ScriptedAgent } from "../../../shared/events/settings.ts";
import type { IterationLease, ReviewLease } from "../../../shared/protocol/api.ts";
import type { Holding } from "../../../shared/protocol/lease.ts";
import { automaticForm } from "../../../shared/run/context.ts";
import type { AgentSession } from "../attempt/session.ts";
import type { Toolbox } from "../toolbox/tool.ts";
import { coderTools } from "../tools/tools.ts";

export async function playCoder(agent: ScriptedAgent, session: AgentSession): Promise<void> {
  const { worktree, lease } = session.attempt;
  await playScript(agent, session.attempt, coderTools(session), async (edits) => {
    const [barred] = edits.find(([path]) => !worktree.isEditable(path)) ?? [];
    if (barred) return void (await session.refuse(`${barred} is not part of the candidate`));
    await worktree.apply(edits);
    const form = automaticForm(lease.context);
    if (form) await session.submit(form);
  });
}

export async function playScript(
  agent: ScriptedAgent,
  attempt: Holding<IterationLease | ReviewLease>,
  tools: Toolbox,
  write: (edits: Edits) => Promise<void>,
): Promise<void> {
  const { api, job, lease } = attempt;
  for (const { item, subject } of chooseScriptItems(agent, lease)) {
    const text = (await api.readBlob(job, item)).toString();
    const moves = Moves.parse(JSON.parse(subject ? text.replaceAll("{claim}", subject) : text));
    for (const move of moves) {
      if ("edits" in move) {
        await write(move.edits);
        continue;
      }
      const answer = await tools.use(move.tool, move.json);
      await api.record(job, "tools", JSON.stringify([answer]));
      // A script cannot read an answer, so whoever wrote it is told.
      if (/^(Error|Refused:)/.test(answer)) await api.notice(job, `${move.tool}: ${answer}`);
    }
  }
}

function chooseScriptItems(
  agent: ScriptedAgent,
  lease: IterationLease | ReviewLease,
): { item: string; subject?: string | undefined }[] {
  const { script, cues } = agent;
  const number = lease.kind === "iteration" ? lease.iteration.number : 1;
  const counted = cues ? undefined : script[Math.min(number, script.length) - 1];
  if (counted) return [{ item: counted }];
  return (lease.context.cues ?? ["*"]).flatMap((cue) => {
    const item = itemFor(agent, cue);
    return item ? [{ item, subject: cue.split(":")[1] }] : [];
  });
}
