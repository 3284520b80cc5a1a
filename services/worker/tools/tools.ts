/** The tools that a coder has. They reach its worktree and the API, and nothing else. */
import type { Desk } from "../desk.ts";
import { fileTools } from "./file-tools.ts";
import { knowledgeTools } from "./knowledge-tools.ts";
import { type Tool, tool } from "./tool.ts";

/** An agent that has file tools of its own needs only these. */
export const runTools: Tool<Desk>[] = [
  tool(
    "run_eval",
    "Submit the candidate's files as they are now. Checks correctness, measures the score, and returns the verdict.",
    {},
    (desk: Desk) => desk.evaluate(),
  ),
  ...knowledgeTools,
];

export const coderTools: Tool<Desk>[] = [...fileTools, ...runTools];
