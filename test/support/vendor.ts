import { onTestFinished, vi } from "vitest";
import { KEY, PRICE, serveVendor } from "../../bench/vendor/vendor.ts";
import { cappedRoute } from "../../services/worker/gateway/route.ts";
import { openConversation } from "../../services/worker/models/open.ts";
import { tryOnce } from "../../services/worker/models/try.ts";
import { resolveModel } from "../../shared/config/models.ts";

export { KEY, PRICE } from "../../bench/vendor/vendor.ts";

export const call = (name, input = {}) => ({ name, input });

/** A mock vendor that lasts for the test. `config` is a run file's keys for one coder on it. */
export async function startVendor(answer, provider = {}, host = undefined) {
  const vendor = await serveVendor(answer, host);
  onTestFinished(() => vendor[Symbol.dispose]());
  vendor.config = {
    providers: {
      mock: { api: "chat", base_url: vendor.url, api_key_env: "MOCK_KEY", ...provider },
    },
    prices: { "mock/coder": PRICE },
    coders: [{ id: "m", model: "mock/coder", max_output_tokens: 1000 }],
    policies: { max_iterations: 1 },
  };
  return vendor;
}

export const toolResults = (request) =>
  request.messages.filter(({ role }) => role === "tool").map(({ content }) => content);

/** Sets variables in this process until the test ends. */
export function setEnv(variables) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

/** A conversation through the real gateway, with no run around it. `url` may be left to the vendor. */
export async function openChat(
  url,
  { name = "mock/coder", provider, effort, timeMs = 120_000, tools = [] } = {},
) {
  setEnv({ MOCK_KEY: KEY });
  const entry = { ...(url && { base_url: url, api_key_env: "MOCK_KEY" }), ...provider };
  const model = resolveModel(
    { providers: { [name.split("/")[0]]: entry }, prices: { [name]: PRICE } },
    name,
  );
  const agent = { ...model, maxOutputTokens: 1_000, effort };
  const route = cappedRoute(agent, { nanoUsd: 1e9, name: "the test's", timeMs });
  const conversation = await openConversation({
    agent,
    system: "Be brief.",
    prompt: ["One.", "Two."],
    tools,
  });
  return {
    conversation,
    ask: async () => ({ ...(await tryOnce(conversation, route)), usd: route.spentNanoUsd() / 1e9 }),
  };
}

export const callOnce = async (url, options) => (await openChat(url, options)).ask();
