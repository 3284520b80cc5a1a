/** Stands in for a model, and for nothing else: its candidates face the real gate. */
import { Edits, type ScriptedAgent } from "../../../shared/run/settings.ts";
import type { Desk } from "../desk.ts";

export async function playScript({ script }: ScriptedAgent, desk: Desk): Promise<undefined> {
  const { api, job, lease, worktree } = desk.attempt;
  const item = script[Math.min(lease.iteration.number, script.length) - 1];
  if (!item) throw new Error("the script is empty");
  const edits = Edits.parse(JSON.parse((await api.readBlob(job, item)).toString()));
  const [barred] = edits.find(([path]) => !worktree.isEditable(path)) ?? [];
  if (barred) return void (await desk.refuse(`${barred} is not part of the candidate`));
  await worktree.apply(edits);
  await desk.evaluate();
}
