/** Forms, from their schemas. One has no field that the gate owns, and refuses any that is added. */
import { z } from "zod";
import type { Files } from "../base/files.ts";
import { FORM_FILE, type Form, type Refusal } from "./kind.ts";

export const formWords = (chars: number): z.ZodString => z.string().trim().min(1).max(chars);

/** The schema's description is the tool's. */
export function formFrom(name: string, schema: z.ZodType): Form {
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

const Submitted = z.object({ name: z.string(), input: z.unknown() });

/** The form that came with a coder's files. */
export function formIn(files: Files): z.infer<typeof Submitted> | undefined {
  return Submitted.safeParse(JSON.parse(files.get(FORM_FILE)?.bytes.toString() ?? "null")).data;
}
