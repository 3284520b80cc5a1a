/** A run file's coder entry, as the agent that will do its work. */
import type { Coder, MeteredModel } from "../run/settings.ts";
import { parseCommand } from "./command.ts";
import { type Catalogue, modelOf } from "./models.ts";
import type { CoderEntry } from "./schemas.ts";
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

export function agentOf(
  source: Source,
  catalogue: Catalogue,
  entry: CoderEntry,
  key: Key,
): Coder["agent"] {
  const { adapter } = entry;
  if (entry.script) throw source.fault([...key, "script"], 'needs "adapter: scripted" beside it.');
  const takesCommand = ["command", "cli_subprocess", "json_stream"].includes(adapter);
  if (entry.command && !takesCommand)
    throw source.fault([...key, "command"], 'needs "adapter: command" beside it.');
  if (adapter === "external") return { adapter };
  if (adapter === "loop" || adapter === "litellm_loop")
    return { adapter: "loop", ...meteredModel(source, catalogue, entry, key) };

  const alias = bareNames.get(entry.model ?? "");
  if (alias) source.notice([...key, "model"], `"${entry.model}" is taken to mean ${alias}`);
  const named = { ...entry, model: alias ?? entry.model };
  if (adapter === "claude-code" || adapter === "codex" || adapter === "pi") {
    const { program, api } = clis[adapter];
    const model = meteredModel(source, catalogue, named, key);
    if (api && model.api !== api) {
      throw source.fault(
        [...key, "model"],
        `${adapter} speaks only the ${api} API, and ${model.vendor} has ${model.api}. Use "adapter: pi", or another model.`,
      );
    }
    return { adapter: "cli", cli: adapter, command: [program], model };
  }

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
  const hasModel = named.model?.includes("/");
  if (!hasModel)
    source.notice([...key, "model"], "is not provider/model, so this command can reach no model");
  return {
    adapter: "cli",
    cli: "command",
    command,
    model: hasModel ? meteredModel(source, catalogue, named, key) : undefined,
  };
}

function meteredModel(
  source: Source,
  catalogue: Catalogue,
  entry: CoderEntry,
  key: Key,
): MeteredModel {
  const model = modelOf(catalogue, entry.model);
  if (typeof model === "string") throw source.fault([...key, "model"], model);
  if (model.isSubscription) {
    if (entry.adapter !== "claude-code")
      throw source.fault(
        [...key, "adapter"],
        "must be claude-code, the only program that a subscription is for.",
      );
    source.notice(
      [...key, "model"],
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
