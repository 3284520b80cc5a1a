/** What passes between a worker that holds an external coder's session and `pawl join`. */

import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { text } from "node:stream/consumers";
import { z } from "zod";
import { confine, type Files, Mode } from "../base/files.ts";
import { Scope } from "../base/scope.ts";
import type { ToolSpec } from "../run/context.ts";

const Encoded = z.array(
  z.tuple([z.string().refine((path) => confine(path) === path), Mode, z.base64()]),
);

export const JoinedSession = z.object({
  pack: z.string(),
  tools: z.array(
    z.object({
      name: z.string(),
      description: z.string(),
      parameters: z.record(z.string(), z.unknown()),
    }),
  ),
  ignores: Scope.shape.ignores,
  files: Encoded,
});
export type JoinedSession = z.infer<typeof JoinedSession>;

/** `files` is the guest's worktree as it now stands. The tool `next` ends the iteration. */
export const ToolRequest = z.object({
  name: z.string(),
  json: z.string(),
  files: Encoded.optional(),
});
export type ToolRequest = z.infer<typeof ToolRequest>;

/** The answer to `next`. `taken` lists the paths that belonged to the candidate. */
export const Leaving = z.object({ verdict: z.string(), taken: z.array(z.string()) });
export type Leaving = z.infer<typeof Leaving>;

export function encodeFiles(files: Files): z.infer<typeof Encoded> {
  return [...files].map(([path, { mode, bytes }]) => [path, mode, bytes.toString("base64")]);
}

export function decodeFiles(encoded: z.infer<typeof Encoded>): Files {
  return new Map(
    encoded.map(([path, mode, base64]) => [path, { mode, bytes: Buffer.from(base64, "base64") }]),
  );
}

export async function callSession(socketPath: string, path: string, body: string): Promise<string> {
  const sent = request({ socketPath, path, method: "POST", agent: false }).end(body);
  const [response]: IncomingMessage[] = await once(sent, "response");
  const answer = response ? await text(response) : "";
  if (response?.statusCode !== 200) throw new Error(`the run could not do that: ${answer}`);
  return answer;
}

/** For an agent that calls tools from a shell, and so has not been sent their descriptions. */
export function describeTools(tools: ToolSpec[]): string {
  return tools
    .map(
      ({ name, description, parameters }) =>
        `- ${name}: ${description} Its arguments: ${JSON.stringify(parameters)}`,
    )
    .join("\n");
}
