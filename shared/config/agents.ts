/** A run file's coder entry, as the agent that will do its work. */
import { limits } from "../base/limits.ts";
import type { Coder, MeteredModel, Model } from "../events/settings.ts";
import { type Description, describeModel } from "../vendors/model-table.ts";
import { parseCommand } from "./command.ts";
import { type Catalogue, resolveModel } from "./models.ts";
import type { CoderEntry } from "./schemas/agents.ts";
import type { Key, Source } from "./source.ts";

/** The API that each CLI is bound to, if it speaks only one. */
const clis = {
  "claude-code": { program: "claude", api: "messages" },
  codex: { program: "codex", api: "responses" },
  pi: { program: "pi", api: undefined },
} as const;

/** Chi's run files name a CLI where the model goes. */
const bareNames = new Map([
  ["claude", "anthropic/claude-sonnet-5-5"],
  ["codex", "openai/gpt-6.1-sol"],
]);

const MESSAGES_EFFORTS = ["none", "low", "medium", "high", "xhigh", "max"];

type Staffing = Pick<Coder, "agent" | "otherModels" | "strongerModel">;

export function readAgent(
  source: Source,
  catalogue: Catalogue,
  entry: CoderEntry,
  key: Key,
): Staffing {
  const { adapter } = entry;
  if (entry.script) throw source.fault([...key, "script"], 'needs "adapter: scripted" beside it.');
  const takesCommand = ["command", "cli_subprocess", "json_stream"].includes(adapter);
  if (entry.command && !takesCommand)
    throw source.fault([...key, "command"], 'needs "adapter: command" beside it.');
  if (adapter === "external") return { agent: { adapter }, otherModels: [] };

  const isLoop = adapter === "loop" || adapter === "litellm_loop";
  const cli =
    adapter === "claude-code" || adapter === "codex" || adapter === "pi" ? adapter : undefined;
  const metered = (typed: string | undefined, field: string): MeteredModel => {
    const alias = isLoop ? undefined : bareNames.get(typed ?? "");
    if (alias) source.notice([...key, field], `"${typed}" is taken to mean ${alias}`);
    const model = meteredModel(source, catalogue, alias ?? typed, entry, [...key, field]);
    const api = cli && clis[cli].api;
    if (!api || model.api === api) return model;
    throw source.fault(
      [...key, field],
      `${adapter} speaks only the ${api} API, and ${model.vendor} has ${model.api}. Use "adapter: pi", or another model.`,
    );
  };
  const [first, ...others] = new Set(entry.model);
  const command = takesCommand ? readCommand(source, entry, key) : undefined;
  if (command && !first?.includes("/") && !bareNames.has(first ?? "")) {
    source.notice([...key, "model"], "is not provider/model, so this command can reach no model");
    return { agent: { adapter: "cli", cli: "command", command }, otherModels: [] };
  }
  const model = metered(first, "model");
  return {
    agent: command
      ? { adapter: "cli", cli: "command", command, model }
      : cli
        ? { adapter: "cli", cli, command: [clis[cli].program], model }
        : { adapter: "loop", ...model },
    otherModels: others.map((name) => metered(name, "model")),
    strongerModel: entry.stronger_model
      ? metered(entry.stronger_model, "stronger_model")
      : undefined,
  };
}

function readCommand(source: Source, entry: CoderEntry, key: Key): string[] {
  if (!entry.command)
    throw source.fault([...key, "command"], 'missing. Add one, such as "my-agent {prompt_file}".');
  const command = parseCommand(source, [...key, "command"], entry.command, [
    "prompt_file",
    "python",
  ]);
  if (command[0] === "codex" && !command.some((word) => word.startsWith("--dangerously-bypass"))) {
    source.notice(
      [...key, "command"],
      "Codex's own sandbox cannot start inside Pawl's, so its shell will fail. Use \"adapter: codex\".",
    );
  }
  return command;
}

/** `at` is the key that names the model. Its neighbours are the rest of `entry`. */
export function meteredModel(
  source: Source,
  catalogue: Catalogue,
  name: string | undefined,
  entry: Partial<Pick<CoderEntry, "max_output_tokens" | "context_tokens" | "effort" | "adapter">>,
  at: Key,
): MeteredModel {
  const key = at.slice(0, -1);
  const model = resolveModel(catalogue, name);
  if (typeof model === "string") throw source.fault(at, model);
  if (model.isSubscription) {
    if (entry.adapter !== "claude-code")
      throw source.fault(
        at,
        'is a subscription, which only a coder with "adapter: claude-code" can use.',
      );
    source.notice(
      at,
      "is UNMETERED: no cap in dollars applies, only those on time, tokens and iterations",
    );
  }
  const contextTokens = entry.context_tokens ?? model.contextTokens;
  const { max_output_tokens: ownLimit, effort } = entry;
  if (ownLimit !== undefined && ownLimit >= (contextTokens ?? Number.POSITIVE_INFINITY)) {
    throw source.fault(
      [...key, "max_output_tokens"],
      `leaves no room in a context of ${contextTokens} tokens. Lower it.`,
    );
  }
  const described = describeModel(model.vendor, model.model);
  const objection = effort && objectToEffort(model, described, effort);
  if (objection) throw source.fault([...key, "effort"], objection);
  return {
    ...model,
    contextTokens,
    ...(ownLimit ? { maxOutputTokens: ownLimit } : outputLimits(described, contextTokens)),
    effort,
  };
}

/** A model that Pawl knows nothing about starts at a limit that any server takes. */
function outputLimits(
  described: Description | undefined,
  contextTokens = Number.POSITIVE_INFINITY,
): Pick<MeteredModel, "maxOutputTokens" | "ceilingTokens"> {
  const { plain, reasoning, unknownCeiling } = limits.outputTokens;
  const ceilingTokens = Math.min(
    described?.outputTokens ?? unknownCeiling,
    Math.ceil(contextTokens / 2),
  );
  const usual = described?.isReasoning ? reasoning : plain;
  return {
    maxOutputTokens: Math.min(usual, ceilingTokens, Math.ceil(contextTokens / 4)),
    ceilingTokens,
  };
}

/** Most vendors of Chat Completions take any level, and use the nearest that the model has. */
function objectToEffort(
  { api, vendor, model }: Model,
  described: Description | undefined,
  effort: string,
): string | undefined {
  if (api === "chat" && vendor !== "gemini") return undefined;
  const levels = described?.efforts ?? (api === "messages" ? MESSAGES_EFFORTS : [effort]);
  if (levels.includes(effort)) return undefined;
  if (levels.length === 0) return `${model} takes no effort. Remove this key.`;
  return `${model} has no effort "${effort}". Choose one of ${levels.join(", ")}.`;
}
