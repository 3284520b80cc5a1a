/**
 * Claude on Amazon Bedrock and on Google's Vertex AI. Each cloud's own SDK finds the credentials, signs
 * the request and gives it that cloud's form. Its reply comes back as the Messages API would give it.
 */

import type { BaseAnthropic, ClientOptions } from "@anthropic-ai/sdk/client";
import { errorMessage, InputError } from "../../../shared/base/errors.ts";
import type { Endpoint } from "../../../shared/events/settings.ts";
import { type Access, findRegion } from "../../../shared/vendors/access.ts";
import { rootCause } from "./faults.ts";
import type { Outgoing } from "./requests.ts";
import { sdkOptions } from "./sdk-options.ts";

type Cloud = NonNullable<Endpoint["cloud"]>;

const SIGN_IN: Record<Cloud, string> = {
  bedrock: 'Run "aws sso login", or set AWS_BEARER_TOKEN_BEDROCK',
  vertex: 'Run "gcloud auth application-default login", and set ANTHROPIC_VERTEX_PROJECT_ID',
};

/** A client keeps its credentials between calls, and renews them. */
const clients = new Map<string, Promise<BaseAnthropic>>();

export async function sendThroughCloud(
  cloud: Cloud,
  access: Access,
  fetch: NonNullable<ClientOptions["fetch"]>,
): Promise<(outgoing: Outgoing) => Promise<Response>> {
  const id = JSON.stringify([cloud, access]);
  const opening = clients.get(id) ?? openClient(cloud, access, fetch);
  clients.set(id, opening);
  const client = await opening;
  return async ({ path, fields, headers, signal }) => {
    // The SDK throws an error's body away, and the gateway needs it as it came.
    let refusal: Response | undefined;
    try {
      return await client
        .post(path, {
          body: fields,
          headers: { ...headers, ...access.headers },
          stream: fields.stream === true,
          signal,
          middleware: [
            async (request, next) => {
              const response = await next(request);
              if (!response.ok) refusal = response.clone();
              return response;
            },
          ],
        })
        .asResponse();
    } catch (error) {
      if (refusal) return refusal;
      const cause = rootCause(error);
      const isNetwork = ["connect", "getaddrinfo", "read"].includes(Object(cause).syscall);
      if (isNetwork || !/credentials|projectId/.test(errorMessage(error))) throw error;
      clients.delete(id);
      throw new InputError(`found no credentials (${errorMessage(cause)}). ${SIGN_IN[cloud]}.`);
    }
  };
}

async function openClient(
  cloud: Cloud,
  { url, key }: Access,
  fetch: NonNullable<ClientOptions["fetch"]>,
): Promise<BaseAnthropic> {
  const { apiKey: _, ...usual } = sdkOptions;
  const options = { ...usual, baseURL: url, streamIdleTimeout: null, fetch };
  const region = findRegion(cloud);
  if (cloud === "vertex")
    return new (await import("@anthropic-ai/vertex-sdk")).AnthropicVertex({ ...options, region });
  const { AnthropicBedrock } = await import("@anthropic-ai/bedrock-sdk");
  return new AnthropicBedrock({ ...options, awsRegion: region, apiKey: key });
}
