/**
 * A request that Pawl did not write itself. Its cost must follow from its size and its output limit,
 * so only what is known to keep to that is let through. Its text is never changed.
 */
import type { MeteredModel } from "../../../shared/events/settings.ts";
import { portableSchema } from "../toolbox/portable-schema.ts";
import { type Fields, outputLimitField } from "./requests.ts";

const setOf = (...lines: string[]): Set<unknown> => new Set(lines.join(" ").split(" "));

const COMMON = "model stream tools tool_choice temperature top_p metadata service_tier";
const LIMITS = "max_tokens max_completion_tokens max_output_tokens";
const OPENAI =
  "parallel_tool_calls reasoning store stream_options user safety_identifier prompt_cache_key prompt_cache_options";
const FIELDS = {
  messages: setOf(
    COMMON,
    LIMITS,
    "messages system thinking output_config stop_sequences top_k cache_control context_management",
  ),
  responses: setOf(
    COMMON,
    LIMITS,
    OPENAI,
    "input instructions include text truncation client_metadata",
  ),
  chat: setOf(
    COMMON,
    LIMITS,
    OPENAI,
    "messages n stop seed response_format presence_penalty frequency_penalty reasoning_effort",
    "thinking enable_thinking tool_stream reasoning_split chat_template_kwargs",
  ),
};

/** Text, reasoning, and calls of the caller's own tools. */
const PARTS = setOf(
  "message text input_text output_text refusal thinking redacted_thinking reasoning reasoning_text",
  "tool_use tool_result tool_reference additional_tools tool_search_call tool_search_output",
  "function_call function_call_output custom_tool_call custom_tool_call_output",
  "local_shell_call local_shell_call_output apply_patch_call apply_patch_call_output",
);
/** Any other tool is run, and billed, by the vendor. */
const OWN_TOOLS = setOf("function custom namespace local_shell apply_patch").add(undefined);

/** What stands in place of a picture or a document, by the part's type. */
const MEDIA = new Map<unknown, string>([
  ...["image", "document", "image_url", "file"].map((type) => [type, "text"] as const),
  ...["input_image", "input_file"].map((type) => [type, "input_text"] as const),
]);
const LEFT_OUT =
  "[A picture or document was left out here. Only text reaches the model in this run.]";
const HOLDERS = ["system", "messages", "input", "content", "output"];

export function vet(model: MeteredModel, given: Fields): Fields | string {
  const request = withoutMedia(given);
  const objection = unpriced(model, request) ?? objectionIn(request, model.isSubscription);
  if (objection) return `${objection} cannot be metered, so Pawl's gateway refuses it`;

  // Only the standard tier has a price, and the gateway asks for that where it must.
  const {
    max_tokens,
    max_completion_tokens,
    max_output_tokens,
    service_tier: _,
    ...rest
  } = request;
  const asked = [max_tokens, max_completion_tokens, max_output_tokens]
    .filter(Number.isInteger)
    .map(Number);
  return {
    ...(model.api === "chat" ? portableChat(rest) : rest),
    // Whichever model is asked for, the coder's own is the one that has a price.
    model: model.model,
    [outputLimitField(model)]: Math.min(
      model.maxOutputTokens,
      ...asked.filter((tokens) => tokens > 0),
    ),
  };
}

/** Behind the gateway a CLI cannot tell which vendor it has, and sends what only OpenAI takes. */
function portableChat({ store: _, ...request }: Fields): Fields {
  const tools = asObjects(request.tools).map((tool) => {
    const { parameters, ...declared } = Object(tool.function);
    return parameters
      ? { ...tool, function: { ...declared, parameters: portableSchema(parameters) } }
      : tool;
  });
  return {
    ...request,
    ...(tools.length > 0 && { tools }),
    ...(request.stream === true && { stream_options: { include_usage: true } }),
  };
}

/** Media costs what its size does not show. Refusing it would end the iteration, so the model is told. */
function withoutMedia(fields: Fields): Fields {
  const type = MEDIA.get(fields.type);
  if (type) return { type, text: LEFT_OUT };
  if (fields.type === "tool_use") return fields;
  const clean = (part: unknown): unknown =>
    typeof part === "object" && part !== null ? withoutMedia(part as Fields) : part;
  const lists = HOLDERS.flatMap((name) => {
    const parts = fields[name];
    return Array.isArray(parts) ? [[name, parts.map(clean)]] : [];
  });
  return { ...fields, ...Object.fromEntries(lists) };
}

function unpriced({ api }: MeteredModel, request: Fields): string | undefined {
  if ((request.n ?? 1) !== 1) return "more than one choice";
  if (Object(request.reasoning).mode) return "a reasoning mode";
  if (/compact/.test(JSON.stringify(request.context_management ?? "")))
    return "compaction by the vendor";
  const unknown = Object.keys(request).find((name) => request[name] && !FIELDS[api].has(name));
  return unknown && `the field ${unknown.slice(0, 60)}`;
}

/** Tools and media can stand at any depth of the history. A tool's schema and arguments are only data. */
function objectionIn(fields: Fields, isFree = false): string | undefined {
  const { ttl } = Object(fields.cache_control ?? fields.prompt_cache_options);
  if (ttl && !isFree && !["5m", "30m"].includes(ttl)) return `a cache that lasts ${ttl}`;
  const tools = asObjects(fields.tools);
  const hosted = tools.find((tool) => !OWN_TOOLS.has(tool.type) && tool.execution !== "client");
  if (hosted) return `the vendor's own tool ${hosted.type}`;
  const holders = fields.type === "tool_use" ? [] : HOLDERS;
  const parts = holders.flatMap((name) => asObjects(fields[name]));
  // A message may leave its type out. So may a reference to a stored item, but that has no role.
  const strange = parts.find(
    (part) => !PARTS.has(part.type ?? (part.role ? "message" : undefined)),
  );
  if (strange) return `input of type ${strange.type ?? "item_reference"}`;
  return [...parts, ...tools]
    .values()
    .map((inner) => objectionIn(inner, isFree))
    .find(Boolean);
}

function asObjects(value: unknown): Fields[] {
  return [value].flat().filter((item): item is Fields => typeof item === "object" && item !== null);
}
