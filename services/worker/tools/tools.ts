/** The tools that a coder has. They reach its worktree and the API, and nothing else. */
import type { AgentSession } from "../attempt/session.ts";
import { type Tool, type Toolbox, tool, toolbox } from "../toolbox/tool.ts";
import { fileTools } from "./file-tools.ts";
import { knowledgeTools, queryKnowledge, recordNote } from "./knowledge-tools.ts";

const runEval = tool(
  "run_eval",
  "Submit the candidate's files as they are now. Checks correctness, measures the score, and returns the verdict.",
  {},
  (session: AgentSession) => session.evaluate(),
);

/** An agent that has file tools of its own needs only these. */
export function runTools(session: AgentSession): Toolbox {
  return toolbox(toolsOfRun(session), session);
}

export function coderTools(session: AgentSession): Toolbox {
  return toolbox([...fileTools, ...toolsOfRun(session)], session);
}

function toolsOfRun(session: AgentSession): Tool<AgentSession>[] {
  const forms = session.attempt.lease.context.forms?.map(
    ({ name, description, parameters }): Tool<AgentSession> => ({
      ...{ name, description, parameters },
      use: (_, input) => session.evaluate({ name, input }),
    }),
  );
  if (!forms) return [runEval, ...knowledgeTools];
  const memory = session.attempt.lease.context.isSolitary ? [] : [queryKnowledge, recordNote];
  return [...forms, ...memory, ...session.researchTools];
}
