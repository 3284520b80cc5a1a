/** A run file's coder entry, as the agent that will do its work. */
import type { Coder, MeteredModel } from "../run/settings.ts";
import { parseCommand } from "./command.ts";
import { type Catalogue, modelOf } from "./models.ts";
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

type Staffing = Pick<Coder, "agent" | "otherModels" | "strongerModel">;

export function agentOf(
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
  const command = takesCommand ? commandOf(source, entry, key) : undefined;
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

function commandOf(source: Source, entry: CoderEntry, key: Key): string[] {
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
  entry: Pick<CoderEntry, "max_output_tokens"> &
    Partial<Pick<CoderEntry, "context_tokens" | "effort" | "adapter">>,
  at: Key,
): MeteredModel {
  const key = at.slice(0, -1);
  const model = modelOf(catalogue, name);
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
  if (contextTokens !== undefined && contextTokens <= entry.max_output_tokens) {
    throw source.fault(
      [...key, "max_output_tokens"],
      `leaves no room in a context of ${contextTokens} tokens. Lower it.`,
    );
  }
  return {
    ...model,
    contextTokens,
    maxOutputTokens: entry.max_output_tokens,
    effort: entry.effort,
  };
}
