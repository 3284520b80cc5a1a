/** The director's model. It may read the run and the allowed sources, and can change nothing. */

import { limits } from "../../../shared/base/limits.ts";
import { keepStart } from "../../../shared/base/text.ts";
import type { DirectorLease, Finish } from "../../../shared/protocol/api.ts";
import type { Holding } from "../../../shared/protocol/lease.ts";
import { researchTools } from "../research/tools.ts";
import { toolbox } from "../toolbox/tool.ts";
import { queryKnowledge } from "../tools/knowledge-tools.ts";
import { runLoop } from "./loop.ts";

const READING_SHARE = 2 / 3;

/** With no advice, the run goes on under a fixed text. */
export async function callDirector(attempt: Holding<DirectorLease>): Promise<Finish> {
  const { api, job, lease } = attempt;
  const tools = toolbox([queryKnowledge, ...researchTools(lease.research)], { attempt });
  // A model that read on to the very limit would be cut off, and paid, with nothing said.
  let callsLeft = Math.ceil(READING_SHARE * lease.policies.maxToolCalls);
  const use = async (name: string, json: string): Promise<string> =>
    callsLeft-- > 0 ? tools.use(name, json) : "You have no tool calls left. Give your advice now.";
  const { lastWords, coderStop } = await runLoop(lease.model, attempt, { ...tools, use });
  if (coderStop) await api.notice(job, `gave no advice: ${coderStop.reason}`);
  const advice = keepStart(lastWords?.trim() ?? "", limits.steeringChars) || undefined;
  return { outcome: { kind: "done", advice } };
}
