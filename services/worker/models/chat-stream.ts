/** Puts a streamed Chat Completions reply together, in the form in which it can be sent back. */
import { randomBytes } from "node:crypto";
import type OpenAI from "openai";

type Fields = Record<string, unknown>;
type Fragment = OpenAI.ChatCompletionChunk.Choice.Delta.ToolCall;

export interface Gathered {
  fields: Fields;
  calls: { id: string; type: "function"; function: { name: string; arguments: string } }[];
}

/** Vendors put these in a reply, and refuse or misread them in a request. */
const ONLY_IN_REPLIES = ["role", "name", "channel", "refusal", "annotations", "audio_content"];
/** In a list of blocks of reasoning, the fields that arrive a few words at a time. */
const STREAMED_TEXTS = ["text", "summary", "thinking"];

/** Keeps every other field, known or not: vendors refuse a turn that has lost its reasoning or signature. */
export async function gather(stream: AsyncIterable<OpenAI.ChatCompletionChunk>): Promise<Gathered> {
  const fields: Fields = {};
  const fragments: Fragment[] = [];
  for await (const chunk of stream) {
    const { tool_calls: more, ...parts } = chunk.choices?.[0]?.delta ?? {};
    for (const [name, part] of Object.entries(parts)) {
      if (part !== null && !ONLY_IN_REPLIES.includes(name))
        fields[name] = joined(fields[name], part);
    }
    for (const fragment of more ?? []) addFragment(fragments, fragment);
  }
  const calls = fragments.map(({ index: _, function: called, ...call }) => ({
    ...call,
    // An id must differ from all others in the history. Mistral takes only nine letters or digits.
    id: call.id || randomBytes(5).toString("hex").slice(1),
    type: "function" as const,
    function: { name: called?.name ?? "", arguments: called?.arguments ?? "" },
  }));
  return { fields, calls };
}

function joined(before: unknown, part: unknown): unknown {
  if (typeof before === "string" && typeof part === "string") return before + part;
  if (!Array.isArray(part)) return part;
  return part.reduce(addBlock, Array.isArray(before) ? before : []);
}

/** A block's signature covers its whole text, so the fragments of one block must be made one again. */
function addBlock(blocks: Fields[], fragment: Fields): Fields[] {
  const last = blocks.at(-1);
  const name = STREAMED_TEXTS.find((each) => typeof last?.[each] === "string");
  const isSameBlock =
    last?.type === fragment?.type &&
    (fragment?.index ?? last?.index) === last?.index &&
    !(last?.signature && name && fragment[name]);
  if (!last || !name || !isSameBlock) return [...blocks, fragment];
  const given = Object.entries(fragment).filter(([, value]) => value !== null && value !== "");
  const text = `${last[name]}${fragment[name] ?? ""}`;
  return blocks.with(-1, { ...last, ...Object.fromEntries(given), [name]: text });
}

/** Some vendors give no index: there, a fragment with a new id starts a new call. */
function addFragment(calls: Fragment[], fragment: Fragment): void {
  const call = calls.findLast(({ id, index }) =>
    fragment.id && id ? id === fragment.id : index === (fragment.index ?? index),
  );
  // Gemini gives whole calls, with neither an index nor an id.
  const isAnother = fragment.index === undefined && !fragment.id && fragment.function?.name;
  if (!call || isAnother) {
    calls.push({ ...fragment, index: fragment.index ?? calls.length });
    return;
  }
  const { id: _, index: _index, function: more, ...others } = fragment;
  const name = call.function?.name || more?.name;
  Object.assign(call, others, {
    function: { name, arguments: (call.function?.arguments ?? "") + (more?.arguments ?? "") },
  });
}
