/** The tools that read and add to what the run knows. The scheduler words every answer. */
import { z } from "zod";
import type { Request } from "../../../shared/protocol/api.ts";
import type { Holding } from "../../../shared/protocol/lease.ts";
import { type Tool, tool } from "../toolbox/tool.ts";

type Asking = { attempt: Holding };

const words = z.string().trim().min(1);
const ask = ({ attempt: { api, job } }: Asking, request: Request): Promise<string> =>
  api.ask(job, request);

export const queryKnowledge: Tool<Asking> = tool(
  "query_knowledge",
  "Search by keyword what this run has tried and learned: submissions, verdicts, findings and notes.",
  { query: z.string() },
  (asking: Asking, { query }) => ask(asking, { kind: "search", query }),
);

export const recordNote: Tool<Asking> = tool(
  "record_note",
  "Keep a lesson for later iterations and other coders. A note blocks nothing.",
  { text: words },
  (asking: Asking, { text }) => ask(asking, { kind: "note", text }),
);

export const knowledgeTools: Tool<Asking>[] = [
  queryKnowledge,

  tool(
    "declare_approach",
    "Name the approach that you are about to try. Other coders see it, and you are told if it is a dead end.",
    { approach: words.describe('A few words, such as "loop unrolling"') },
    (asking: Asking, { approach }) => ask(asking, { kind: "declare", approach }),
  ),

  tool(
    "report_deadend",
    "Record that an approach has lost from your starting point, so that other coders skip it. The verdicts on its candidates are the evidence.",
    {
      approach_class: words.describe("The approach's name, as you declared it"),
      summary: words.describe("What was tried, and why it lost"),
      evidence_json: z.string().default("").describe("Any measurements of your own"),
    },
    (asking: Asking, { approach_class: approach, summary, evidence_json: own }) =>
      ask(asking, { kind: "report", approach, summary: `${summary} ${own}` }),
  ),

  tool(
    "challenge_deadend",
    "Appeal against a dead end that blocks you. It buys one trial, whose verdict upholds or overturns the dead end.",
    {
      id: words.describe('Such as "D1"'),
      hypothesis: words.describe(
        "What you will do that the earlier tries did not, and why that should change the verdict",
      ),
    },
    (asking: Asking, input) => ask(asking, { kind: "challenge", ...input }),
  ),

  recordNote,
];
