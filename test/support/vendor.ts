import { onTestFinished } from "vitest";
import { PRICE, serveVendor } from "../../bench/vendor/vendor.ts";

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
