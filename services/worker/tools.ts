/** The tools that a model coder has. They reach its worktree and the API, and nothing else. */
import { z } from "zod";
import { confine } from "../../shared/files.ts";
import { formatBytes, limits } from "../../shared/limits.ts";
import { didYouMean, fenced, keepStart } from "../../shared/text.ts";
import type { Desk } from "./desk.ts";

export interface ToolSpec {
  name: string;
  description: string;
  parameters: Record<string, unknown>;
}

export interface ToolCall {
  id: string;
  name: string;
  /** JSON, as the model wrote it. */
  arguments: string;
}

interface Tool extends ToolSpec {
  use(desk: Desk, input: unknown): Promise<string>;
}

const NOTE_CHARS = 1_000;
const path = z.string().describe("Relative to the worktree's root");

const tools = [
  tool(
    "read_file",
    "Read a text file from your worktree.",
    { path },
    async ({ attempt }, input) => {
      const file = await attempt.worktree.read(confine(input.path) ?? "");
      if (file && file.mode !== "link")
        return fenced(keepStart(file.bytes.toString(), limits.toolResultChars));
      // The same answer whether or not a hidden file has that name.
      const paths = keepStart((await attempt.worktree.list()).join("\n"), limits.feedbackChars);
      return `Error: your worktree has no such file. It has:\n${fenced(paths)}`;
    },
  ),

  tool(
    "write_file",
    "Create or replace one of the candidate's files. Give its whole content.",
    { path, content: z.string() },
    async ({ attempt: { worktree, lease } }, input) => {
      const target = confine(input.path);
      if (target === undefined || target === "." || !worktree.isEditable(target)) {
        return `Error: nothing was written. You may change only: ${lease.pack.editable.join(", ")}`;
      }
      if (Buffer.byteLength(input.content) > limits.candidate.bytes) {
        return `Error: nothing was written. A candidate may hold at most ${formatBytes(limits.candidate.bytes)}.`;
      }
      await worktree.apply([[target, input.content]]);
      return `Wrote ${target}. Call run_eval to have it judged.`;
    },
  ),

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

export const toolSpecs: ToolSpec[] = tools.map(({ use: _, ...spec }) => spec);

/** A model's mistake comes back as text for it to read. A fault of ours is thrown. */
export async function useTool(desk: Desk, call: ToolCall): Promise<string> {
  const names = tools.map(({ name }) => name);
  const found = tools.find(({ name }) => name === call.name);
  if (!found) return `Error: the tools are ${names.join(", ")}.${didYouMean(call.name, names)}`;
  let input: unknown;
  try {
    input = JSON.parse(call.arguments.trim() || "{}");
  } catch {
    return "Error: the arguments are not valid JSON. Send the call again.";
  }
  return found.use(desk, input);
}

function tool<Shape extends z.ZodRawShape>(
  name: string,
  description: string,
  shape: Shape,
  use: (desk: Desk, input: z.output<z.ZodObject<Shape>>) => Promise<string>,
): Tool {
  const schema = z.object(shape);
  const { $schema: _, ...parameters } = z.toJSONSchema(schema, { io: "input" });
  return {
    name,
    description,
    parameters,
    async use(desk, input) {
      const parsed = schema.safeParse(input);
      return parsed.success
        ? use(desk, parsed.data)
        : `Error in the arguments:\n${z.prettifyError(parsed.error)}`;
    },
  };
}
