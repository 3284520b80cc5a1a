import { z } from "zod";
import type { Desk } from "../desk.ts";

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

export interface Tool extends ToolSpec {
  use(desk: Desk, input: unknown): Promise<string>;
}

export function tool<Shape extends z.ZodRawShape>(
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
