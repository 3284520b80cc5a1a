/** The tools that a model coder has. They reach its worktree and the API, and nothing else. */
import { z } from "zod";
import { LimitError } from "../../../shared/errors.ts";
import { didYouMean, keepStart } from "../../../shared/text.ts";
import type { Desk } from "../desk.ts";
import { fileTools } from "./file-tools.ts";
import { type Tool, type ToolCall, type ToolSpec, tool } from "./tool.ts";

const NOTE_CHARS = 1_000;

/** An agent that has file tools of its own needs only these. */
const runTools = [
  tool(
    "run_eval",
    "Submit the candidate's files as they are now. Checks correctness, measures the score, and returns the verdict.",
    {},
    (desk) => desk.evaluate(),
  ),

  tool(
    "query_knowledge",
    "Search this run's verdicts and dead ends by keyword, to learn what has been tried.",
    { query: z.string() },
    async ({ attempt: { api, job } }, { query }) =>
      (await api.search(job, query)).join("\n\n") || "Nothing in this run matches.",
  ),

  tool(
    "report_deadend",
    "Record an approach that the verdicts show cannot win, so that other coders skip it.",
    {
      approach_class: z.string().min(1).describe("A short name for the approach"),
      summary: z.string().min(1).describe("What was tried, and why it lost"),
      evidence_json: z
        .string()
        .default("")
        .describe("The candidates and scores that show it, as JSON"),
    },
    async ({ attempt: { api, job } }, input) => {
      await api.reportDeadEnd(job, {
        approach: keepStart(input.approach_class, NOTE_CHARS / 10),
        summary: keepStart(input.summary, NOTE_CHARS),
        evidence: keepStart(input.evidence_json, NOTE_CHARS),
      });
      return "Recorded.";
    },
  ),
];

const allTools = [...fileTools, ...runTools];
const specOf = ({ use: _, ...spec }: Tool): ToolSpec => spec;

export const toolSpecs = allTools.map(specOf);
export const runToolSpecs = runTools.map(specOf);

export function useRunTool(desk: Desk, name: string, json: string): Promise<string> {
  return useTool(desk, { name, arguments: json }, runTools);
}

/** A model's mistake comes back as text for it to read. A fault of ours is thrown. */
export async function useTool(
  desk: Desk,
  call: Omit<ToolCall, "id">,
  tools = allTools,
): Promise<string> {
  const names = tools.map(({ name }) => name);
  const found = tools.find(({ name }) => name === call.name);
  if (!found) return `Error: the tools are ${names.join(", ")}.${didYouMean(call.name, names)}`;
  let input: unknown;
  try {
    input = JSON.parse(call.arguments.trim() || "{}");
  } catch {
    return "Error: the arguments are not valid JSON. Send the call again.";
  }
  return found.use(desk, input).catch((error: unknown) => {
    if (error instanceof LimitError) return `Error: ${error.message}.`;
    throw error;
  });
}
