/** Stands in for a model, and for nothing else: its candidates face the real gate. */
import { type Edits, Moves, type ScriptedAgent } from "../../../shared/run/settings.ts";
import type { Desk } from "../desk.ts";
import { knowledgeTools } from "../tools/knowledge-tools.ts";
import { toolbox } from "../tools/tool.ts";

export async function playScript({ script }: ScriptedAgent, desk: Desk): Promise<void> {
  const { api, job, lease } = desk.attempt;
  const item = script[Math.min(lease.iteration.number, script.length) - 1];
  if (!item) throw new Error("the script is empty");
  const tools = toolbox(knowledgeTools, desk);
  for (const move of Moves.parse(JSON.parse((await api.readBlob(job, item)).toString()))) {
    if ("edits" in move) {
      await submit(desk, move.edits);
      continue;
    }
    const answer = await tools.use(move.tool, move.json);
    // A script cannot read an answer, so whoever wrote it is told.
    if (/^(Error|Refused)/.test(answer)) await api.notice(job, `${move.tool}: ${answer}`);
  }
}

async function submit(desk: Desk, edits: Edits): Promise<string> {
  const { worktree } = desk.attempt;
  const [barred] = edits.find(([path]) => !worktree.isEditable(path)) ?? [];
  if (barred) return desk.refuse(`${barred} is not part of the candidate`);
  await worktree.apply(edits);
  return desk.evaluate();
}
