/** One request of a conversation, sent through the gateway. */
import { messageOf } from "../../../shared/errors.ts";
import { forward, type Receipt, type Route } from "../gateway/gateway.ts";
import type { Conversation, Reply } from "./conversation.ts";

/** Has a reply, a refusal or a fault. The gateway's account of a failure is fuller than an SDK's. */
export async function tryOnce(
  conversation: Conversation,
  route: Route,
  timeoutMs: number,
): Promise<Receipt & { reply?: Reply; requestBytes: number }> {
  const passage = Promise.withResolvers<Receipt>();
  let requestBytes: number | undefined;
  const asked = conversation.ask(async (input, init) => {
    requestBytes = Buffer.byteLength(String(init?.body));
    const forwarded = forward(route, new Request(input, init), timeoutMs);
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
  if (receipt.refusal || receipt.fault) return known;
  if ("reply" in answer) return { ...known, reply: answer.reply };
  return { ...known, fault: { kind: "passing", message: messageOf(answer.error), isFree: false } };
}
