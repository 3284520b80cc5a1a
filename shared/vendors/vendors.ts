/** The vendors that need no entry in a run file. */
import type { Endpoint } from "../run/settings.ts";

export interface Vendor extends Omit<Endpoint, "vendor" | "maxConcurrent"> {
  /** Its name in the price table, if it is there. */
  listedAs?: string;
}

const chat = { api: "chat", outputLimitField: "max_tokens", extraBody: {} } as const;

const glm: Vendor = {
  ...chat,
  baseUrl: "https://api.z.ai/api/paas/v4",
  keyVariable: "ZAI_API_KEY",
  listedAs: "zai",
  extraBody: { thinking: { type: "enabled", clear_thinking: false }, tool_stream: true },
};

export const vendors: ReadonlyMap<string, Vendor> = new Map(
  Object.entries<Vendor>({
    anthropic: {
      ...chat,
      api: "messages",
      baseUrl: "https://api.anthropic.com",
      keyVariable: "ANTHROPIC_API_KEY",
      listedAs: "anthropic",
    },
    "claude-subscription": {
      ...chat,
      api: "messages",
      baseUrl: "https://api.anthropic.com",
      keyVariable: "CLAUDE_CODE_OAUTH_TOKEN",
      isSubscription: true,
    },
    // OpenAI's newer models take tools over Chat Completions only with reasoning turned off.
    openai: {
      ...chat,
      api: "responses",
      baseUrl: "https://api.openai.com/v1",
      keyVariable: "OPENAI_API_KEY",
      listedAs: "openai",
      outputLimitField: "max_completion_tokens",
    },
    deepseek: {
      ...chat,
      baseUrl: "https://api.deepseek.com",
      keyVariable: "DEEPSEEK_API_KEY",
      listedAs: "deepseek",
    },
    glm,
    // The name that Chi's run files use.
    zai: glm,
    minimax: {
      ...chat,
      baseUrl: "https://api.minimax.io/v1",
      keyVariable: "MINIMAX_API_KEY",
      listedAs: "minimax",
      outputLimitField: "max_completion_tokens",
      extraBody: { reasoning_split: true },
    },
    gemini: {
      ...chat,
      baseUrl: "https://generativelanguage.googleapis.com/v1beta/openai",
      keyVariable: "GEMINI_API_KEY",
      listedAs: "google",
    },
    openrouter: {
      ...chat,
      baseUrl: "https://openrouter.ai/api/v1",
      keyVariable: "OPENROUTER_API_KEY",
      listedAs: "openrouter",
    },
    nvidia: {
      ...chat,
      baseUrl: "https://integrate.api.nvidia.com/v1",
      keyVariable: "NVIDIA_API_KEY",
    },
    ollama: { ...chat, baseUrl: "http://127.0.0.1:11434/v1" },
    vllm: { ...chat, baseUrl: "http://127.0.0.1:8000/v1" },
  }),
);
