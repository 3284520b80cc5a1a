/** The vendors that need no entry in a run file. */
import type { Endpoint } from "../events/settings.ts";

export interface Vendor extends Omit<Endpoint, "vendor" | "maxConcurrent"> {
  /** Its name in the price table, and in the model table, if it is there. */
  listedAs?: string;
  describedAs?: string;
  /** The variables that its own tools read: another address, a gateway's token, and more headers. */
  addressVariable?: string;
  tokenVariable?: string;
  headersVariable?: string;
  /** Headers that say whose account a call is billed to, each with the variable that holds it. */
  accountHeaders?: Record<string, string>;
}

const chat = { api: "chat", outputLimitField: "max_tokens", extraBody: {} } as const;

const glm: Vendor = {
  ...chat,
  baseUrl: "https://api.z.ai/api/paas/v4",
  keyVariable: "ZAI_API_KEY",
  listedAs: "zai",
  describedAs: "zai",
  extraBody: { thinking: { type: "enabled", clear_thinking: false }, tool_stream: true },
};

const anthropic: Vendor = {
  ...chat,
  api: "messages",
  baseUrl: "https://api.anthropic.com",
  describedAs: "anthropic",
  addressVariable: "ANTHROPIC_BASE_URL",
  headersVariable: "ANTHROPIC_CUSTOM_HEADERS",
};

/** OpenAI's newer models take tools over Chat Completions only with reasoning turned off. */
const responses = { ...chat, api: "responses", outputLimitField: "max_completion_tokens" } as const;

/** A model on a laptop may read a long prompt for many minutes before it says anything. */
const local = { ...chat, silenceMs: 1_800_000 } as const;

export const vendors: ReadonlyMap<string, Vendor> = new Map(
  Object.entries<Vendor>({
    anthropic: {
      ...anthropic,
      keyVariable: "ANTHROPIC_API_KEY",
      tokenVariable: "ANTHROPIC_AUTH_TOKEN",
      listedAs: "anthropic",
    },
    "claude-subscription": {
      ...anthropic,
      keyVariable: "CLAUDE_CODE_OAUTH_TOKEN",
      isSubscription: true,
    },
    openai: {
      ...responses,
      baseUrl: "https://api.openai.com/v1",
      keyVariable: "OPENAI_API_KEY",
      listedAs: "openai",
      describedAs: "openai",
      addressVariable: "OPENAI_BASE_URL",
      headersVariable: "OPENAI_CUSTOM_HEADERS",
      accountHeaders: {
        "openai-organization": "OPENAI_ORG_ID",
        "openai-project": "OPENAI_PROJECT_ID",
      },
    },
    azure: {
      ...responses,
      keyVariable: "AZURE_OPENAI_API_KEY",
      listedAs: "azure",
      describedAs: "azure",
      addressVariable: "AZURE_OPENAI_ENDPOINT",
    },
    bedrock: {
      ...chat,
      api: "messages",
      cloud: "bedrock",
      listedAs: "aws",
      describedAs: "amazon-bedrock",
      addressVariable: "ANTHROPIC_BEDROCK_BASE_URL",
    },
    vertex: {
      ...chat,
      api: "messages",
      cloud: "vertex",
      listedAs: "google",
      describedAs: "anthropic",
      addressVariable: "ANTHROPIC_VERTEX_BASE_URL",
    },
    deepseek: {
      ...chat,
      baseUrl: "https://api.deepseek.com",
      keyVariable: "DEEPSEEK_API_KEY",
      listedAs: "deepseek",
      describedAs: "deepseek",
    },
    glm,
    // The name that Chi's run files use.
    zai: glm,
    minimax: {
      ...chat,
      baseUrl: "https://api.minimax.io/v1",
      keyVariable: "MINIMAX_API_KEY",
      listedAs: "minimax",
      describedAs: "minimax",
      outputLimitField: "max_completion_tokens",
      extraBody: { reasoning_split: true },
    },
    gemini: {
      ...chat,
      baseUrl: "https://generativelanguage.googleapis.com/v1beta/openai",
      keyVariable: "GEMINI_API_KEY",
      listedAs: "google",
      describedAs: "google",
    },
    openrouter: {
      ...chat,
      baseUrl: "https://openrouter.ai/api/v1",
      keyVariable: "OPENROUTER_API_KEY",
      listedAs: "openrouter",
      describedAs: "openrouter",
    },
    nvidia: {
      ...chat,
      baseUrl: "https://integrate.api.nvidia.com/v1",
      keyVariable: "NVIDIA_API_KEY",
      describedAs: "nvidia",
    },
    ollama: { ...local, baseUrl: "http://127.0.0.1:11434/v1" },
    vllm: { ...local, baseUrl: "http://127.0.0.1:8000/v1" },
  }),
);

/** Whichever vendor serves it, Claude caches a prompt only where the request marks it. */
export function isClaude(model: string): boolean {
  return /claude/i.test(model);
}
