/** One request of a conversation, sent through the gateway. */

import { errorMessage } from "../../../shared/base/errors.ts";
import type { Fault } from "../gateway/faults.ts";
import { forward, type Receipt } from "../gateway/gateway.ts";
import type { Route } from "../gateway/route.ts";
import type { Conversation, Reply } from "./conversation.ts";

/** The SDKs read such a reply as an empty one, which would be blamed on the model. */
const UNSTREAMED: Fault = {
  kind: "request",
  message:
    "it sent its reply in one piece, though Pawl asked for a stream. Turn streaming on in the server or its gateway",
  isFree: false,
};

/** Has a reply, a refusal or a fault. The gateway's account of a failure is fuller than an SDK's. */
export async function tryOnce(
  conversation: Conversation,
  route: Route,
): Promise<Receipt & { reply?: Reply; requestBytes: number }> {
  const passage = Promise.withResolvers<Receipt>();
  let requestBytes: number | undefined;
  const asked = conversation.ask(async (_, init) => {
    const body = String(init?.body);
    requestBytes = Buffer.byteLength(body);
    const forwarded = forward(route, {
      fields: parseRequest(body),
      headers: new Headers(init?.headers),
    });
    passage.resolve(forwarded.then(({ receipt }) => receipt));
    const { response } = await forwarded;
    if (!response) throw new Error("the gateway has no reply to pass on");
    return response;
  });
  const failIfUnsent = (error: unknown): void => {
    if (requestBytes === undefined) passage.reject(error);
  };
  const [answer, receipt] = await Promise.all([
    asked.then(
      (reply) => ({ reply }),
      (error: unknown) => {
        failIfUnsent(error);
        return { error };
      },
    ),
    passage.promise,
  ]);
  const known = { ...receipt, requestBytes: requestBytes ?? 0 };
  const { refusal, fault, ending = "whole" } = receipt;
  if (refusal || fault || ending === "failed") return known;
  if (receipt.isUnstreamed) return { ...known, fault: UNSTREAMED };
  if ("reply" in answer) return { ...known, reply: { ...answer.reply, stop: ending } };
  return {
    ...known,
    fault: { kind: "passing", message: errorMessage(answer.error), isFree: false },
  };
}

/** Vendors refuse half of a surrogate pair, which a text that was cut short can end with. */
function parseRequest(body: string): Record<string, unknown> {
  if (!/\\ud[89a-f]/.test(body)) return JSON.parse(body);
  return JSON.parse(body, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));
}
