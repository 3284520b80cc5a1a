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
