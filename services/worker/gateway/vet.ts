/**
 * A request that Pawl did not write itself. Its cost must follow from its size and its output limit,
 * so anything else that a vendor bills for is refused. Its messages are never changed.
 */
import type { MeteredModel } from "../../../shared/run/settings.ts";

type Fields = Record<string, unknown>;

/** State kept by the vendor, work that it does by itself, and service at another price. */
const UNPRICED =
  "previous_response_id conversation thread background prompt mcp_servers container fallbacks resumption speed inference_geo web_search_options plugins models audio prediction".split(
    " ",
  );
const PLAIN_TIERS = [undefined, null, "auto", "default", "standard_only"];
/** Tools that the caller runs. Any other is run, and billed, by the vendor. */
const OWN_TOOLS = [undefined, "function", "custom", "namespace", "local_shell", "apply_patch"];
const MEDIA =
  /^(image|image_url|input_image|input_file|input_audio|file|document|item_reference|container_upload)$/;

export function vet(model: MeteredModel, request: Fields): Fields | string {
  const objection = unpriced(request) ?? objectionIn(request, model.isSubscription);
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

function unpriced(request: Fields): string | undefined {
  if ((request.n ?? 1) !== 1) return "more than one choice";
  if (!PLAIN_TIERS.includes(request.service_tier as string)) return "a service tier";
  if (Object(request.reasoning).mode) return "a reasoning mode";
  if (/compact/.test(JSON.stringify(request.context_management ?? "")))
    return "compaction by the vendor";
  return UNPRICED.find((name) => request[name]);
}

/** Tools and media can stand at any depth of the history. A tool's schema and arguments are only data. */
function objectionIn(fields: Fields, isFree = false): string | undefined {
  const { ttl } = Object(fields.cache_control ?? fields.prompt_cache_options);
  if (ttl && !isFree && !["5m", "30m"].includes(ttl)) return `a cache that lasts ${ttl}`;
  if (MEDIA.test(String(fields.type))) return `input of type ${fields.type}`;
  const isOwn = (tool: Fields): boolean =>
    OWN_TOOLS.includes(tool.type as string) || tool.execution === "client";
  const hosted = listOf(fields.tools).find((tool) => !isOwn(tool));
  if (hosted) return `the vendor's own tool ${hosted.type}`;
  const inner = ["system", "messages", "input", "content", "output", "tools"].flatMap((name) =>
    listOf(fields[name]),
  );
  return inner
    .values()
    .map((part) => objectionIn(part, isFree))
    .find(Boolean);
}

function listOf(value: unknown): Fields[] {
  return Array.isArray(value) ? value.map(Object) : [];
}
