/**
 * A request that Pawl did not write itself. Its cost must follow from its size and its output limit,
 * so only what is known to keep to that is let through. Its messages are never changed.
 */
import type { MeteredModel } from "../../../shared/run/settings.ts";

type Fields = Record<string, unknown>;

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

/** Text, reasoning, and calls of the caller's own tools. Media costs what its size does not show. */
const PARTS = setOf(
  "message text input_text output_text refusal thinking redacted_thinking reasoning reasoning_text",
  "tool_use tool_result tool_reference additional_tools tool_search_call tool_search_output",
  "function_call function_call_output custom_tool_call custom_tool_call_output",
  "local_shell_call local_shell_call_output apply_patch_call apply_patch_call_output",
);
/** Any other tool is run, and billed, by the vendor. */
const OWN_TOOLS = setOf("function custom namespace local_shell apply_patch").add(undefined);
const PLAIN_TIERS = setOf("auto default standard_only").add(undefined).add(null);

export function vet(model: MeteredModel, request: Fields): Fields | string {
  const objection = unpriced(model, request) ?? objectionIn(request, model.isSubscription);
  if (objection) return `${objection} cannot be metered, so Pawl's gateway refuses it`;

  const { max_tokens, max_completion_tokens, max_output_tokens, ...rest } = request;
  const asked = [max_tokens, max_completion_tokens, max_output_tokens]
    .filter(Number.isInteger)
    .map(Number);
  const field = {
    chat: model.outputLimitField,
    messages: "max_tokens",
    responses: "max_output_tokens",
  }[model.api];
  const wantsUsage = model.api === "chat" && request.stream === true;
  return {
    ...rest,
    // Whichever model is asked for, the coder's own is the one that has a price.
    model: model.model,
    [field]: Math.min(model.maxOutputTokens, ...asked.filter((tokens) => tokens > 0)),
    ...(wantsUsage && { stream_options: { include_usage: true } }),
  };
}

function unpriced({ api }: MeteredModel, request: Fields): string | undefined {
  if ((request.n ?? 1) !== 1) return "more than one choice";
  if (!PLAIN_TIERS.has(request.service_tier)) return "a service tier";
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
  const tools = listOf(fields.tools);
  const hosted = tools.find((tool) => !OWN_TOOLS.has(tool.type) && tool.execution !== "client");
  if (hosted) return `the vendor's own tool ${hosted.type}`;
  const holders =
    fields.type === "tool_use" ? [] : ["system", "messages", "input", "content", "output"];
  const parts = holders.flatMap((name) => listOf(fields[name]));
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

function listOf(value: unknown): Fields[] {
  return [value].flat().filter((item): item is Fields => typeof item === "object" && item !== null);
}
