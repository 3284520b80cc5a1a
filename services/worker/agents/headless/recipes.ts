/** How each vendor CLI is started without a person, with the gateway as its only vendor. */

import { fill } from "../../../../shared/base/template.ts";
import type { CliAgent } from "../../../../shared/events/settings.ts";

/** In `argv`, `env` and `files`, launch.cjs fills in `<<gateway>>` and `<<home>>`. */
export interface Recipe {
  argv: string[];
  env: Record<string, string>;
  /** By their paths under the sandbox's home directory. */
  files: Record<string, string>;
  /** The file to read standard input from. Without one it is closed, so that nothing waits for a person. */
  stdin?: string;
}

/** An evaluation can take far longer than any CLI waits for a tool by default. */
const TOOL_SECONDS = 86_400;
const piApis = {
  chat: "openai-completions",
  messages: "anthropic-messages",
  responses: "openai-responses",
};

export function recipeFor(
  { cli, command, model }: CliAgent,
  token: string,
  promptFile: string,
): Recipe {
  const name = model?.model ?? "";
  const effort = model?.effort;
  const effortFlag = (flag: string, lowest: string): string[] =>
    effort ? [flag, effort === "none" ? lowest : effort] : [];
  const mcp = { url: "<<gateway>>/mcp", headers: { Authorization: `Bearer ${token}` } };
  // Every CLI gets the settings of all three, since a `command` may start any of them.
  const shared = {
    env: {
      PAWL_TOKEN: token,
      ...(model && {
        OPENAI_BASE_URL: "<<gateway>>/v1",
        OPENAI_API_KEY: token,
        ANTHROPIC_BASE_URL: "<<gateway>>",
        [model.isSubscription ? "CLAUDE_CODE_OAUTH_TOKEN" : "ANTHROPIC_API_KEY"]: token,
        ANTHROPIC_MODEL: name,
        CLAUDE_CODE_MAX_OUTPUT_TOKENS: `${model.maxOutputTokens}`,
      }),
      // The clouds refuse the betas that only Anthropic's own API has.
      ...(model?.cloud && { CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS: "1" }),
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK: "1",
      CLAUDE_CODE_MAX_RETRIES: "4",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_TELEMETRY: "1",
      MCP_TOOL_TIMEOUT: `${TOOL_SECONDS * 1000}`,
      CODEX_HOME: "<<home>>/.codex",
      PI_OFFLINE: "1",
    },
    files: {
      ".codex/config.toml": codexConfig(name, effort),
      ".pi/agent/mcp.json": JSON.stringify({
        mcpServers: { pawl: { ...mcp, exposure: "direct", timeout: TOOL_SECONDS } },
      }),
      ".pi/agent/settings.json": JSON.stringify({
        cacheWarming: "off",
        compaction: { enabled: false },
      }),
      ".pi/agent/models.json": JSON.stringify({
        providers: model && {
          [model.vendor]: {
            baseUrl: model.api === "messages" ? "<<gateway>>" : "<<gateway>>/v1",
            api: piApis[model.api],
            apiKey: token,
            models: [
              {
                id: name,
                maxTokens: model.maxOutputTokens,
                contextWindow: model.contextTokens,
                reasoning: model.api === "responses" || effort !== undefined,
              },
            ],
          },
        },
      }),
    },
  };
  const stdin = promptFile;
  switch (cli) {
    case "claude-code": {
      // Tools are allowed by name because it refuses to bypass permissions as root.
      const tools = [
        "--permission-mode",
        "acceptEdits",
        "--allowedTools",
        "Bash,Edit,Read,Write,mcp__pawl",
      ];
      // --bare would ignore a log-in.
      const servers = [
        "--strict-mcp-config",
        "--mcp-config",
        JSON.stringify({ mcpServers: { pawl: { type: "http", ...mcp } } }),
      ];
      return {
        ...shared,
        stdin,
        argv: [
          "claude",
          "-p",
          ...(model?.isSubscription ? ["--disallowedTools", "WebSearch,WebFetch"] : ["--bare"]),
          "--no-session-persistence",
          "--model",
          name,
          ...effortFlag("--effort", "low"),
          ...tools,
          ...servers,
        ],
      };
    }
    case "codex":
      // Its own sandbox cannot start inside ours, and has nothing to add to it.
      return {
        ...shared,
        stdin,
        argv: [
          "codex",
          "exec",
          "--ephemeral",
          "--skip-git-repo-check",
          "--dangerously-bypass-approvals-and-sandbox",
          "-",
        ],
      };
    case "pi":
      return {
        ...shared,
        stdin,
        argv: [
          "pi",
          "-p",
          "--no-session",
          "--no-approve",
          ...effortFlag("--thinking", "off"),
          "--model",
          `${model?.vendor}/${name}`,
        ],
      };
    case "command":
      return { ...shared, argv: fill(command, { prompt_file: promptFile, python: "python3" }) };
  }
}

function codexConfig(model: string, effort: string | undefined): string {
  return `model = ${JSON.stringify(model)}
${effort ? `model_reasoning_effort = "${effort}"` : ""}
model_provider = "pawl"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
agents.enabled = false
features = { plugins = false, apps = false,  unbounded_connection_retries = false }

[model_providers.pawl]
name = "pawl"
base_url = "<<gateway>>/v1"
env_key = "PAWL_TOKEN"
wire_api = "responses"
request_max_retries = 2
stream_max_retries = 2

[mcp_servers.pawl]
required = true
url = "<<gateway>>/mcp"
bearer_token_env_var = "PAWL_TOKEN"
tool_timeout_sec = ${TOOL_SECONDS}
`;
}
