/** The way to a vendor: its address, its credentials and any proxy. This alone uses a key. */

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { LRUCache } from "lru-cache";
import { Agent, EnvHttpProxyAgent, fetch } from "undici";
import { InputError } from "../../../shared/base/errors.ts";
import { keepEnd } from "../../../shared/base/text.ts";
import type { Endpoint } from "../../../shared/events/settings.ts";
import { type Access, findAccess } from "../../../shared/vendors/access.ts";
import { checkedKey } from "../../../shared/vendors/keys.ts";
import type { Outgoing } from "./requests.ts";

export interface Upstream {
  /** What must be taken out of anything that the vendor says. */
  secrets: string[];
  /** Resolves with any answer, and rejects if there is none. An InputError is the user's to mend. */
  send(outgoing: Outgoing): Promise<Response>;
}

/** Left to itself, fetch gives up on a silent vendor after five minutes. Only the gateway may. */
const PATIENT = { headersTimeout: 0, bodyTimeout: 0 };
const direct = new Agent(PATIENT);
let proxied: EnvHttpProxyAgent | undefined;

/** A proxy cannot reach this machine's loopback, and must not be shown what is meant for it. */
const LOOPBACK = /^(127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|\[::ffff:7f\w\w:\w+\]|(.+\.)?localhost\.?)$/;

export async function openUpstream(endpoint: Endpoint): Promise<Upstream> {
  const found = findAccess(endpoint);
  const key = endpoint.keyCommand
    ? await commandKeys.forceFetch(JSON.stringify(endpoint.keyCommand))
    : found.key;
  const access = { ...found, key };
  const secrets = [...(key ? [key] : []), ...access.secrets];
  if (endpoint.cloud) {
    const { sendThroughCloud } = await import("./clouds.ts");
    return { secrets, send: await sendThroughCloud(endpoint.cloud, access, fetchFromVendor) };
  }
  const base = access.url.replace(endpoint.api === "messages" ? /(\/v1)?\/*$/ : /\/*$/, "");
  return {
    secrets,
    send: ({ path, fields, headers, signal }) =>
      fetchFromVendor(base + path, {
        method: "POST",
        body: JSON.stringify(fields),
        headers: { ...headers, ...keyHeaders(endpoint, access), ...access.headers },
        signal,
      }),
  };
}

function keyHeaders({ api }: Endpoint, { url, key }: Access): Record<string, string> {
  if (!key) return {};
  // Anthropic takes a bearer token; those who copy its API often take only the older header.
  const isCopy = api === "messages" && new URL(url).hostname !== "api.anthropic.com";
  return { authorization: `Bearer ${key}`, ...(isCopy && { "x-api-key": key }) };
}

async function fetchFromVendor(url: string | URL | Request, init?: RequestInit): Promise<Response> {
  proxied ??= new EnvHttpProxyAgent(PATIENT);
  const { method, body, headers, signal } = init ?? {};
  const answer = await fetch(String(url), {
    ...{ method, signal, body: String(body), headers: [...new Headers(headers)] },
    dispatcher: LOOPBACK.test(new URL(String(url)).hostname) ? direct : proxied,
    // A redirect would carry the key, and the prompt, to a host that the user never named.
    redirect: "manual",
  });
  return answer as unknown as Response;
}

/** The tools that print tokens renew them some minutes before they expire. */
const commandKeys = new LRUCache<string, string>({
  max: 32,
  ttl: 120_000,
  async fetchMethod(command) {
    const [program = "", ...args]: string[] = JSON.parse(command);
    const { stdout } = await promisify(execFile)(program, args, { timeout: 60_000 }).catch(
      ({ stderr = "" }: { stderr?: string }) => {
        throw new InputError(`api_key_command failed: ${keepEnd(stderr.trim(), 300)}`);
      },
    );
    return checkedKey(stdout.trim(), "what api_key_command printed");
  },
});
