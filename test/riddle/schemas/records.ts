import { z } from "zod";
import { Hash } from "../../../shared/base/files.ts";
import { BaseProblem } from "../../../shared/events/problem.ts";

export const ANSWER_FILE = "answer.txt";

export const Problem = BaseProblem.extend({
  trees: z.object({ question: Hash }),
  question: z.string(),
  check: z.array(z.string()),
});
export const Outcome = z.object({ kind: z.literal("checked"), isRight: z.boolean() });
export const Verdict = z.object({ kind: z.enum(["asked", "right", "wrong"]) });

export interface Types {
  problem: z.infer<typeof Problem>;
  content: never;
  stepName: "check";
  outcome: z.infer<typeof Outcome>;
  verdict: z.infer<typeof Verdict>;
  feedback: { number: number; verdict: z.infer<typeof Verdict> | undefined };
  state: { solvedBy: string | undefined };
}
