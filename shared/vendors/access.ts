/**
 * Where a provider's calls go from this machine, and with which key and headers. An address and its
 * key are looked up together, where the call is made, so that neither is sent to the other's place.
 */
import { InputError } from "../base/errors.ts";
import type { Endpoint } from "../events/settings.ts";
import { DOT_ENV, findKey, findVariable } from "./keys.ts";
import { vendors } from "./vendors.ts";

export interface Address {
  url: string;
  /** The variable that gave it, if one did. */
  variable?: string;
}

export interface Access {
  url: string;
  key: string | undefined;
  headers: Record<string, string>;
  /** The parts of the headers that came from variables. */
  secrets: string[];
}

const PLACEHOLDER = /\$\{([A-Za-z_]\w*)\}/g;

/** Throws an InputError that names what is missing or unsafe. */
export function findAccess(endpoint: Endpoint): Access {
  const { url } = findAddress(endpoint);
  const found = findEndpointKey(endpoint);
  const { keyVariable, vendor } = endpoint;
  if (keyVariable && !found) {
    const fix = `Export it, put it in .env, or run "pawl providers --set-key ${vendor}".`;
    throw new InputError(`${keyVariable} is not set. ${fix}`);
  }
  const custom = customHeaders(endpoint);
  const secrets = Object.values(custom);
  const own = Object.entries(endpoint.headers ?? {}).map(([name, template]) => [
    name.toLowerCase(),
    template.replace(PLACEHOLDER, (_, variable: string) => {
      const value = findVariable(variable)?.value;
      if (!value)
        throw new InputError(
          `${variable} is not set, and the header ${name} needs it. Export it, or put it in .env.`,
        );
      secrets.push(checkedValue(value, variable));
      return value;
    }),
  ]);
  return { url, key: found?.key, headers: { ...custom, ...Object.fromEntries(own) }, secrets };
}

/** The user's own `base_url`, else what the vendor's own tools would use. */
export function findAddress(endpoint: Endpoint): Address {
  const { vendor, baseUrl, cloud } = endpoint;
  if (baseUrl && hasOwnAddress(endpoint)) return { url: baseUrl };
  const variable = vendors.get(vendor)?.addressVariable;
  const found = variable && findVariable(variable);
  if (!variable || !found) {
    if (cloud) return { url: cloudAddress(cloud) };
    if (baseUrl) return { url: baseUrl };
    throw new InputError(`${variable} is not set. Export it, or give ${vendor} a base_url.`);
  }
  const url = URL.parse(found.value);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.search)
    throw new InputError(
      `${variable} in ${found.origin} must be an http or https URL, with no user or query.`,
    );
  const keyOrigin = cloud || endpoint.keyCommand ? "elsewhere" : findEndpointKey(endpoint)?.origin;
  // A .env may have come with somebody else's repository, and must not redirect the user's own key.
  if (found.origin === DOT_ENV && keyOrigin && keyOrigin !== DOT_ENV)
    throw new InputError(
      `.env sets ${variable}, but the key for ${vendor} comes from ${keyOrigin}, so it is unclear where calls should go. Export ${variable} as the address that you mean, or give ${vendor} a base_url.`,
    );
  const base = found.value.replace(/\/+$/, "");
  return { url: vendor === "azure" ? azureAddress(base) : base, variable };
}

export function findEndpointKey(
  endpoint: Endpoint,
): { key: string; origin: string; variable: string } | undefined {
  for (const variable of keyVariables(endpoint)) {
    const found = findKey(variable);
    if (found) return { ...found, variable };
  }
  return undefined;
}

/** What a worker must hold to make this provider's calls. The first chooses the worker's queue. */
export function credentialNames({ keyVariable, cloud, headers = {} }: Endpoint): string[] {
  const inHeaders = Object.values(headers).flatMap((value) =>
    [...value.matchAll(PLACEHOLDER)].map(([, variable]) => variable),
  );
  return [keyVariable, cloud, ...inHeaders].filter((name) => name !== undefined);
}

export function findRegion(cloud: NonNullable<Endpoint["cloud"]>): string {
  const variables =
    cloud === "bedrock" ? ["AWS_REGION", "AWS_DEFAULT_REGION"] : ["CLOUD_ML_REGION"];
  const region = variables.map((variable) => process.env[variable]).find(Boolean);
  if (region && /^[a-z0-9-]+$/.test(region)) return region;
  throw new InputError(
    `${variables[0]} is not set to a region. Export it, as ${cloud === "bedrock" ? "us-east-1" : "global"} or another.`,
  );
}

function hasOwnAddress({ vendor, baseUrl, isOwnAddress }: Endpoint): boolean {
  return isOwnAddress === true || baseUrl !== vendors.get(vendor)?.baseUrl;
}

/** In order of preference. With a gateway's address set, its token comes before the vendor's key. */
function keyVariables(endpoint: Endpoint): string[] {
  const { vendor, keyVariable, cloud, keyCommand } = endpoint;
  if (!keyVariable) return cloud === "bedrock" && !keyCommand ? ["AWS_BEARER_TOKEN_BEDROCK"] : [];
  const { tokenVariable, addressVariable = "", ...known } = vendors.get(vendor) ?? {};
  const isUsual = "keyVariable" in known && known.keyVariable === keyVariable;
  if (!tokenVariable || !isUsual || hasOwnAddress(endpoint)) return [keyVariable];
  return findVariable(addressVariable) ? [tokenVariable, keyVariable] : [keyVariable];
}

/** Those from the vendor's own variables. They are for its usual address or gateway, and no other. */
function customHeaders(endpoint: Endpoint): Record<string, string> {
  const { headersVariable = "", accountHeaders = {} } = vendors.get(endpoint.vendor) ?? {};
  if (hasOwnAddress(endpoint)) return {};
  const headers: Record<string, string> = {};
  for (const [name, variable] of Object.entries(accountHeaders)) {
    const value = findVariable(variable)?.value;
    if (value) headers[name] = checkedValue(value, variable);
  }
  for (const line of findVariable(headersVariable)?.value.split(/\s*\n\s*/) ?? []) {
    const [, name, value] = /^([\w-]+)\s*:\s*(.*)$/.exec(line) ?? [];
    if (!name || value === undefined)
      throw new InputError(`each line of ${headersVariable} must be a header, as "Name: value".`);
    headers[name.toLowerCase()] = checkedValue(value, headersVariable);
  }
  return headers;
}

/** An HTTP client's complaint about a bad header would quote the secret. */
function checkedValue(value: string, variable: string): string {
  if (/^[ -~]*$/.test(value)) return value;
  throw new InputError(`${variable} goes into a header, so it must be one line of ASCII.`);
}

function cloudAddress(cloud: NonNullable<Endpoint["cloud"]>): string {
  const region = findRegion(cloud);
  if (cloud === "bedrock") return `https://bedrock-runtime.${region}.amazonaws.com`;
  if (region === "global") return "https://aiplatform.googleapis.com/v1";
  return ["us", "eu"].includes(region)
    ? `https://aiplatform.${region}.rep.googleapis.com/v1`
    : `https://${region}-aiplatform.googleapis.com/v1`;
}

/** The portal gives a resource's address with or without the API's path. */
function azureAddress(resource: string): string {
  return `${resource.replace(/\/openai(\/v1)?$/, "")}/openai/v1`;
}
