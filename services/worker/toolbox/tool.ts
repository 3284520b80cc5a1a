import { z } from "zod";
import { LimitError } from "../../../shared/base/errors.ts";
import { didYouMean } from "../../../shared/base/text.ts";
import type { ToolSpec } from "../../../shared/run/context.ts";

import { portableSchema } from "./portable-schema.ts";

export interface ToolCall {
  id: string;
  name: string;
  /** JSON, as the model wrote it. */
  arguments: string;
}

/** `Context` is what the tool works on: a coder's session, or just an attempt. */
export interface Tool<Context> extends ToolSpec {
  use: (context: Context, input: unknown) => Promise<string>;
}

export interface Toolbox {
  specs: ToolSpec[];
  endsTurn(name: string): boolean;
  /** A model's mistake comes back as text for it to read. A fault of ours is thrown. */
  use(name: string, json: string): Promise<string>;
}

export function tool<Context, Shape extends z.ZodRawShape>(
  name: string,
  description: string,
  shape: Shape,
  use: (context: Context, input: z.output<z.ZodObject<Shape>>) => Promise<string>,
): Tool<Context> {
  const schema = z.object(shape);
  const { $schema: _, ...parameters } = z.toJSONSchema(schema, { io: "input" });
  return {
    name,
    description,
    parameters,
    async use(context, input) {
      const parsed = schema.safeParse(input);
      return parsed.success
        ? use(context, parsed.data)
        : `Error in the arguments:\n${z.prettifyError(parsed.error)}`;
    },
  };
}

/** Whether this result says that no tool was reached: its name or its arguments were wrong. */
export function isMalformedCall(result: string): boolean {
  return /^Error( in the arguments|: the tools are|: the arguments are not valid JSON)/.test(
    result,
  );
}

export function toolbox<Context>(tools: Tool<Context>[], context: Context): Toolbox {
  const names = tools.map(({ name }) => name);
  return {
    specs: tools.map(({ name, description, parameters }) => ({
      name,
      description,
      parameters: portableSchema(parameters),
    })),
    endsTurn: (name) => tools.some((each) => each.name === name && each.endsTurn),
    async use(name, json) {
      const found = tools.find((each) => each.name === name);
      if (!found) return `Error: the tools are ${names.join(", ")}.${didYouMean(name, names)}`;
      let input: unknown;
      try {
        input = JSON.parse(json.trim() || "{}");
      } catch {
        return "Error: the arguments are not valid JSON. Send the call again.";
      }
      return found.use(context, input).catch((error: unknown) => {
        if (error instanceof LimitError) return `Error: ${error.message}.`;
        throw error;
      });
    },
  };
}
