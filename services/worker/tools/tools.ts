/** The tools that a coder has. They reach its worktree and the API, and nothing else. */

import type { FilledForm, ToolSpec } from "../../../shared/run/context.ts";
import type { AgentSession } from "../attempt/session.ts";
import { type Tool, type Toolbox, toolbox } from "../toolbox/tool.ts";
import { fileTools } from "./file-tools.ts";
import { queryKnowledge, recordNote } from "./knowledge-tools.ts";
import { profileTools } from "./shell-tools.ts";

/** An agent that has file tools of its own needs only these. */
export function runTools(session: AgentSession): Toolbox {
  return toolbox(toolsOfRun(session), session);
}

export function coderTools(session: AgentSession): Toolbox {
  const profiling = profileTools(session.attempt.lease.context);
  return toolbox([...fileTools, ...profiling, ...toolsOfRun(session)], session);
}

function toolsOfRun(session: AgentSession): Tool<AgentSession>[] {
  const { api, job, lease } = session.attempt;
  const { forms, tools = [], isSolitary } = lease.context;
  const answeredBy =
    (use: (call: FilledForm) => Promise<string>) =>
    (spec: ToolSpec): Tool<unknown> => ({
      ...spec,
      use: (_, input) => use({ name: spec.name, input }),
    });
  return [
    ...forms.map(answeredBy((form) => session.submit(form))),
    ...tools.map(answeredBy((call) => api.ask(job, { kind: "tool", ...call }))),
    ...(isSolitary ? [] : [queryKnowledge, recordNote]),
    ...session.researchTools,
  ];
}
