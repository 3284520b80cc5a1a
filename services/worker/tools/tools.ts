/** The tools that a coder has. They reach its worktree and the API, and nothing else. */
import type { Desk } from "../desk.ts";
import { fileTools } from "./file-tools.ts";
import { knowledgeTools, queryKnowledge, recordNote } from "./knowledge-tools.ts";
import { type Tool, type Toolbox, tool, toolbox } from "./tool.ts";

const runEval = tool(
  "run_eval",
  "Submit the candidate's files as they are now. Checks correctness, measures the score, and returns the verdict.",
  {},
  (desk: Desk) => desk.evaluate(),
);

/** An agent that has file tools of its own needs only these. */
export function runTools(desk: Desk): Toolbox {
  return toolbox(toolsOfRun(desk), desk);
}

export function coderTools(desk: Desk): Toolbox {
  return toolbox([...fileTools, ...toolsOfRun(desk)], desk);
}

function toolsOfRun(desk: Desk): Tool<Desk>[] {
  const forms = desk.attempt.lease.pack.forms?.map(
    ({ name, description, parameters }): Tool<Desk> => ({
      ...{ name, description, parameters },
      use: (_, input) => desk.evaluate({ name, input }),
    }),
  );
  if (!forms) return [runEval, ...knowledgeTools];
  const memory = desk.attempt.lease.pack.isSolitary ? [] : [queryKnowledge, recordNote];
  return [...forms, ...memory, ...desk.researchTools];
}
