/** Forms, from their schemas. One has no field that the gate owns, and refuses any that is added. */

import { z } from "zod";
import type { ToolSpec } from "./context.ts";
import type { Refusal } from "./moves.ts";

export const formWords = (chars: number): z.ZodString => z.string().trim().min(1).max(chars);

/** The schema's description is the tool's. */
export function formFrom(name: string, schema: z.ZodType): ToolSpec {
  const { $schema: _, description = "", ...parameters } = z.toJSONSchema(schema, { io: "input" });
  return { name, description, parameters };
}

export function fillIn<Filled>(
  name: string,
  schema: z.ZodType<Filled>,
  input: unknown,
): { filled: Filled } | Refusal {
  const parsed = schema.safeParse(input);
  return parsed.success
    ? { filled: parsed.data }
    : { refused: `the arguments of ${name} are wrong:\n${z.prettifyError(parsed.error)}` };
}
