/** A Chat Completions vendor on loopback. It keeps its own bill, as a real one would. */
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export const KEY = "sk-mock-0123456789";
export const PRICE = { input: 2, output: 10 };

export const call = (name, input = {}) => ({ name, input });

/**
 * `answer(request, turn)` gives `{calls, content, outputTokens, finish, cut}` or `{status, headers,
 * message}`. `turn` counts the assistant's earlier replies in this conversation.
 */
export async function startVendor(answer) {
  const vendor = { requests: [], billedUsd: 0 };
  const server = createServer(async (incoming, response) => {
    const body = await text(incoming);
    const request = JSON.parse(body);
    vendor.requests.push(request);
    const turn = request.messages.filter(({ role }) => role === "assistant").length;
    const reply = objection(incoming, request) ?? (await answer(request, turn));
    if (reply.status) {
      response.writeHead(reply.status, { "content-type": "application/json", ...reply.headers });
      return response.end(JSON.stringify({ error: { message: reply.message ?? "refused" } }));
    }
    const usage = {
      prompt_tokens: Math.ceil(body.length / 4),
      completion_tokens: reply.outputTokens ?? 50,
    };
    vendor.billedUsd +=
      (usage.prompt_tokens * PRICE.input + usage.completion_tokens * PRICE.output) / 1e6;
    stream(response, reply, request.stream_options?.include_usage ? usage : undefined);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  vendor.config = {
    providers: {
      mock: {
        api: "chat",
        base_url: `http://127.0.0.1:${server.address().port}/v1`,
        api_key_env: "MOCK_KEY",
      },
    },
    prices: { "mock/coder": PRICE },
    coders: [{ id: "m", model: "mock/coder", max_output_tokens: 1000 }],
    policies: { max_iterations: 1 },
  };
  return vendor;
}

function objection({ url, headers }, { messages, max_tokens }) {
  if (url !== "/v1/chat/completions") return { status: 404 };
  if (headers.authorization !== `Bearer ${KEY}`) {
    return { status: 401, message: `Incorrect API key: ${headers.authorization}` };
  }
  if (!max_tokens) return { status: 400, message: "this vendor needs max_tokens" };
  const answered = new Set(messages.map((message) => message.tool_call_id));
  for (const { tool_calls: calls, reasoning_content: reasoning } of messages.filter(
    (m) => m.tool_calls,
  )) {
    if (!calls.every(({ id }) => answered.has(id)))
      return { status: 400, message: "a tool call has no result" };
    if (reasoning !== "Let me think.")
      return { status: 400, message: "reasoning_content must be sent back" };
  }
  return undefined;
}

/** Splits everything into fragments, as vendors do. */
function stream(response, { calls = [], content = "", finish, cut }, usage) {
  response.writeHead(200, { "content-type": "text/event-stream" });
  const send = (chunk) => response.write(`data: ${JSON.stringify(chunk)}\n\n`);
  const delta = (part, finish_reason = null) =>
    send({ choices: [{ index: 0, delta: part, finish_reason }] });
  delta({ role: "assistant", reasoning_content: "Let me " });
  delta({ reasoning_content: "think.", content });
  for (const [index, { name, input }] of calls.entries()) {
    const json = typeof input === "string" ? input : JSON.stringify(input);
    const id = `call_${process.hrtime.bigint()}`;
    delta({
      tool_calls: [
        { index, id, type: "function", function: { name, arguments: json.slice(0, 5) } },
      ],
    });
    delta({ tool_calls: [{ index, function: { arguments: json.slice(5) } }] });
  }
  if (cut) return response.end();
  delta({}, finish ?? (calls.length > 0 ? "tool_calls" : "stop"));
  if (usage) send({ choices: [], usage });
  response.end("data: [DONE]\n\n");
}

export const toolResults = (request) =>
  request.messages.filter(({ role }) => role === "tool").map(({ content }) => content);
