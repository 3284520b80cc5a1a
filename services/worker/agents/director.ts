/** The director's model. It may read the run and the allowed sources, and can change nothing. */
import type { CounselLease, Finish } from "../../../shared/api.ts";
import type { Holding } from "../../../shared/lease.ts";
import { limits } from "../../../shared/limits.ts";
import { keepStart } from "../../../shared/text.ts";
import { researchTools } from "../research/tools.ts";
import { queryKnowledge } from "../tools/knowledge-tools.ts";
import { toolbox } from "../tools/tool.ts";
import { runLoop } from "./loop.ts";

/** With no advice the run goes on under a fixed text, so a director's trouble never holds it up. */
export async function counsel(attempt: Holding<CounselLease>): Promise<Finish> {
  const { api, job, lease } = attempt;
  const tools = toolbox([queryKnowledge, ...researchTools(lease.research)], { attempt });
  const { lastWords, retirement } = await runLoop(lease.model, attempt, tools);
  if (retirement) await api.notice(job, `gave no advice: ${retirement.reason}`);
  const advice = keepStart(lastWords?.trim() ?? "", limits.steeringChars) || undefined;
  return { outcome: { kind: "done", advice } };
}
