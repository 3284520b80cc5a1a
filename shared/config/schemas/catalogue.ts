/** Vendors and prices, as a run file or the user's `config.yaml` gives them. */
import { z } from "zod";
import { mapping } from "./explain.ts";
import {
  choice,
  count,
  list,
  optional,
  seconds,
  section,
  usd,
  variable,
  webUrl,
  word,
} from "./fields.ts";

const SECRET_HEADER = /auth|key|token|secret|password|cookie/i;

const Headers = z.record(z.string(), word).check(({ value: headers, issues }) => {
  for (const [name, value] of Object.entries(headers)) {
    const message = headerFault(name, value);
    if (message) issues.push({ code: "custom", message, path: [name], input: value });
  }
});

function headerFault(name: string, value: string): string | undefined {
  if (!/^[\w-]+$/.test(name)) return "is not a header's name. Use letters, digits and dashes.";
  if (!/^[ -~]+$/.test(value)) return "must be one line of ASCII.";
  const isPlain = !/\$\{[A-Za-z_]\w*\}/.test(value);
  const fix = `Keep it in a variable, and write "\${MY_TOKEN}" here.`;
  if (isPlain && SECRET_HEADER.test(name)) return `would put a secret in the ledger. ${fix}`;
  return undefined;
}

const Provider = mapping({
  api: optional(choice(["chat", "messages", "responses"])).describe(
    "The API that the vendor speaks. For a vendor that Pawl does not know, the default is chat.",
  ),
  base_url: optional(webUrl("http://127.0.0.1:8000/v1", "api_key_env")).describe(
    "The address of the vendor's API. It is required for a vendor that Pawl does not know.",
  ),
  max_concurrent: optional(count).describe(
    "The most calls that may be open at once, over all coders. By default there is no limit.",
  ),
  api_key_env: optional(variable).describe(
    "The environment variable that holds the key, which is sent as a bearer token.",
  ),
  api_key_command: optional(word).describe(
    "A command that prints a short-lived key, in place of a variable.",
  ),
  headers: optional(Headers).describe(
    `More headers for each call. In a value, \${NAME} stands for that variable, which is found as a key is.`,
  ),
  silence_seconds: optional(seconds).describe(
    "A call that sends nothing for this long is tried again. By default 300, or 1800 for ollama and vllm.",
  ),
  output_limit_field: optional(choice(["max_tokens", "max_completion_tokens"])).describe(
    "The request field that limits a reply's length at a chat vendor. By default, max_tokens.",
  ),
});

const Price = mapping({
  input: usd.describe("The price of a million tokens of input."),
  output: usd.describe("The price of a million tokens of output."),
  cached_input: optional(usd).describe(
    "The price of input that is read from the cache. By default, the input price.",
  ),
  cache_write: optional(usd).describe(
    "The price of input that is written to the cache. By default it is the input price, times 1.25 for Claude and over the Messages and Responses APIs.",
  ),
});

export const catalogue = {
  providers: section(z.record(z.string(), Provider)).describe(
    "Vendors, by name. The well-known ones need no entry.",
  ),
  prices: section(z.record(z.string(), Price)).describe(
    "Prices in dollars, by provider/model. They come before the price table's.",
  ),
};

export const UserConfig = section(
  mapping({ ...catalogue, enabled: optional(list(word)), default_models: optional(list(word)) }),
);
export type UserConfig = z.infer<typeof UserConfig>;
