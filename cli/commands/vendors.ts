/** `providers` and `models`: the user's vendors, keys and default coders. */

import { createInterface } from "node:readline/promises";
import { probeModel } from "../../services/worker/main.ts";
import { InputError } from "../../shared/base/errors.ts";
import { formatUsd, toUsd } from "../../shared/base/money.ts";
import { resolveEndpoint, resolveModel, vendorNames } from "../../shared/config/models.ts";
import type { UserConfig } from "../../shared/config/schemas/catalogue.ts";
import { loadUserConfig, saveUserConfig } from "../../shared/config/user-config.ts";
import type { Endpoint, Model } from "../../shared/events/settings.ts";
import { credentialNames, findEndpointKey } from "../../shared/vendors/access.ts";
import { storeKey } from "../../shared/vendors/keys.ts";
import { describedModels } from "../../shared/vendors/model-table.ts";
import { listModels, lookUp } from "../../shared/vendors/price-table.ts";
import { vendors } from "../../shared/vendors/vendors.ts";
import { type Result, say, table } from "../io/output.ts";
import { describeAddress, tryAddress } from "../run/providers.ts";

export async function providers(options: {
  enable?: string;
  setKey?: string;
  probe?: string | true;
  server?: string;
}): Promise<Result> {
  if (options.server && (options.setKey ?? options.probe) !== undefined)
    throw new InputError(
      "a fleet's keys stay with its workers. Run that on one of them, without --server.",
    );
  const keyOf = await keyFinder(options.server);
  if (options.enable !== undefined) {
    const names = namesIn(options.enable).map(
      (name) => valid(resolveEndpoint(loadUserConfig(), name)).vendor,
    );
    say(`saved in ${saveUserConfig("enabled", names)}`);
  }
  const config = loadUserConfig();
  if (options.setKey !== undefined) {
    const { vendor, keyVariable } = valid(resolveEndpoint(config, options.setKey));
    if (!keyVariable)
      throw new InputError(`${vendor} takes no key. To send one, give it an api_key_env.`);
    say(`saved in ${storeKey(keyVariable, await readSecret(`${keyVariable}: `))}`);
  }
  if (options.probe !== undefined) return probe(config, options.probe);

  const rows = listEndpoints(config).map((endpoint) => {
    const address = tryAddress(endpoint, options.server);
    const found = keyOf(endpoint);
    const enabled = isEnabled(config, endpoint, keyOf);
    return {
      json: {
        name: endpoint.vendor,
        api: endpoint.api,
        base_url: typeof address === "string" ? null : address.url,
        key_variable: found?.variable ?? endpoint.keyVariable ?? null,
        key_from: found?.origin ?? null,
        enabled,
      },
      cells: [
        `${enabled ? "on " : "off"}  ${endpoint.vendor}`,
        `${endpoint.api.padEnd(11)}${describeKey(endpoint, found)}\n${" ".repeat(11)}${describeAddress(address)}`,
      ] as const,
    };
  });
  return { json: rows.map(({ json }) => json), lines: table(rows.map(({ cells }) => cells)) };
}

function describeKey(
  { keyVariable, keyCommand, cloud }: Endpoint,
  found: ReturnType<KeyFinder>,
): string {
  if (found) return `${found.variable} from ${found.origin}`;
  if (keyVariable) return `${keyVariable} is not set`;
  if (keyCommand) return "a key from its api_key_command";
  return cloud ? "the credentials that the cloud's SDK finds" : "needs no key";
}

type KeyFinder = (endpoint: Endpoint) => { variable: string; origin: string } | undefined;

/** Says where a key is held, here or in a fleet. */
async function keyFinder(server: string | undefined): Promise<KeyFinder> {
  if (!server) return findEndpointKey;
  const { keys } = await (await import("../remote/address.ts")).fleetAt(server);
  return (endpoint) => {
    const [variable = ""] = credentialNames(endpoint);
    return keys.has(variable) ? { variable, origin: "the fleet's workers" } : undefined;
  };
}

export async function models(options: {
  pick?: string;
  provider?: string;
  all?: boolean;
  server?: string;
}): Promise<Result> {
  const keyOf = await keyFinder(options.server);
  if (options.pick !== undefined) {
    const picked = namesIn(options.pick).map((name) =>
      fullModelName(valid(resolveModel(loadUserConfig(), name), name)),
    );
    say(
      `saved in ${saveUserConfig("default_models", picked)}, as the coders of any run file that names none`,
    );
  }
  const config = loadUserConfig();
  const isWanted = (endpoint: Endpoint): boolean =>
    options.all || isEnabled(config, endpoint, keyOf);
  const shown =
    options.provider === undefined
      ? listEndpoints(config).filter(isWanted)
      : [valid(resolveEndpoint(config, options.provider))];
  const names =
    options.pick === undefined
      ? shown.flatMap(({ vendor }) => pricedModels(config, vendor))
      : (config.default_models ?? []);
  const rows = names
    .map((name) => valid(resolveModel(config, name), name))
    .map((model) => ({
      model: fullModelName(model),
      input: model.tariff[0]?.input,
      output: model.tariff[0]?.output,
      context_tokens: model.contextTokens ?? null,
      picked: config.default_models?.includes(fullModelName(model)) ?? false,
    }));
  if (rows.length === 0)
    say('No vendor with priced models is on. Try --all, or "pawl providers --set-key NAME".');
  return {
    json: rows,
    lines: table(
      rows.map((row) => [
        `${row.picked ? "*" : " "} ${row.model}`,
        `$${row.input} in, $${row.output} out, per million tokens`,
      ]),
    ),
  };
}

/** Without a model's name, the picked models; with none picked, nothing is guessed. */
async function probe(config: UserConfig, asked: string | true): Promise<Result> {
  const names = asked === true ? (config.default_models ?? []) : namesIn(asked);
  if (names.length === 0)
    throw new InputError(
      'name the models, as in --probe anthropic/claude-haiku-5-5, or choose some with "pawl models --pick".',
    );
  const results = await Promise.all(
    names
      .map((name) => valid(resolveModel(config, name), name))
      .map(async (model) => ({ model: fullModelName(model), ...(await probeModel(model)) })),
  );
  return {
    json: results.map(({ model, error, nanoUsd }) => ({
      model,
      ok: !error,
      error: error ?? null,
      cost_usd: toUsd(nanoUsd),
    })),
    lines: table(
      results.map(({ model, error, nanoUsd }) => [
        model,
        error ? `FAILED: ${error}` : `ok, for ${formatUsd(nanoUsd)}`,
      ]),
    ),
    exitCode: results.some(({ error }) => error) ? 1 : 0,
  };
}

function listEndpoints(config: UserConfig): Endpoint[] {
  return vendorNames(config).map((name) => valid(resolveEndpoint(config, name)));
}

/** Until the user has chosen, a vendor is on if its key is at hand or the user has described it. */
function isEnabled(
  { enabled, providers }: UserConfig,
  endpoint: Endpoint,
  keyOf: KeyFinder,
): boolean {
  return (
    enabled?.includes(endpoint.vendor) ??
    (Object.hasOwn(providers, endpoint.vendor) || keyOf(endpoint) !== undefined)
  );
}

function pricedModels({ prices }: UserConfig, vendor: string): string[] {
  const listedAs = vendors.get(vendor)?.listedAs;
  const ids = (listedAs ? listModels(listedAs, Date.now()) : []).map(({ model }) => model);
  const newer = describedModels(vendor).filter(
    (id) => listedAs && !lookUp(listedAs, id, Date.now()),
  );
  const listed = [...ids, ...newer].map((id) => `${vendor}/${id}`);
  // A few of the table's ids are only labels, which its own look-up does not match.
  const usable = listed.filter(
    (name) => typeof resolveModel({ providers: {}, prices }, name) !== "string",
  );
  return [
    ...new Set([...Object.keys(prices).filter((name) => name.startsWith(`${vendor}/`)), ...usable]),
  ];
}

/** From stdin, never from an argument, which other users and the shell's history can read. */
async function readSecret(prompt: string): Promise<string> {
  if (process.stdin.isTTY) process.stderr.write(prompt);
  // With no output stream, a terminal echoes nothing.
  using lines = createInterface({ input: process.stdin, terminal: process.stdin.isTTY });
  const { value = "" } = await lines[Symbol.asyncIterator]().next();
  if (process.stdin.isTTY) say("");
  return value;
}

function namesIn(list: string): string[] {
  return list.split(/[\s,]+/).filter(Boolean);
}

function fullModelName({ vendor, model }: Model): string {
  return `${vendor}/${model}`;
}

function valid<T>(found: T | string, subject?: string): T {
  if (typeof found === "string") throw new InputError(subject ? `${subject}: ${found}` : found);
  return found;
}
