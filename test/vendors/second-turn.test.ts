/** What is sent back after a model's reply, and what a run says of a model that is of no use. */
import { describe, expect, test } from "vitest";
import { loadRunFile } from "../../kinds/optimize/load/run-file.ts";
import { resolveModel } from "../../shared/config/models.ts";
import { folder, pawl, project, run, scoring } from "../support/project.ts";
import { call, callOnce, KEY, openChat, PRICE, startVendor } from "../support/vendor.ts";

const env = { MOCK_KEY: KEY };
const none = { providers: {}, prices: {} };

/** The mock refuses a history as the vendors do, so a whole second reply is what shows it sound. */
async function twoTurns(answer, options, results = ["Done."]) {
  const vendor = await startVendor((_, turn) => (turn === 0 ? answer : {}));
  const chat = await openChat(vendor.url, options);
  const { reply } = await chat.ask();
  reply.answer(results);
  const second = await chat.ask();
  expect([second.fault, second.reply?.stop]).toEqual([undefined, "whole"]);
  return { reply, requests: vendor.requests };
}

describe.each(["chat", "messages", "responses"])("over the %s API", (api) => {
  test.each([
    ["arguments that are not JSON", call("write_file", '{"path": "a", "content": "x = "5""}')],
    ["arguments that stop halfway", call("write_file", '{"path": "a", "content": "x')],
    ["arguments that are no object", call("write_file", "[1, 2, 3]")],
    ["a name that no tool could have", call("functions.write_file<|channel|>", "{}")],
  ])(
    "a call with %s reaches the tool as it was, and the history stays sound",
    async (_, broken) => {
      const { reply } = await twoTurns({ calls: [broken] }, { provider: { api } });
      expect(reply.toolCalls).toMatchObject([{ name: broken.name, arguments: broken.input }]);
    },
  );

  test("an empty text, and a result that ends in half a character, are not sent as they are", async () => {
    const answer = { calls: [call("look")], content: "" };
    const { requests } = await twoTurns(answer, { provider: { api } }, ["😀".slice(0, 1)]);
    expect(JSON.stringify(requests[1])).toContain("\uFFFD");
  });
});

describe("vendors of Chat Completions", () => {
  const looking = { calls: [call("look")] };

  test("Claude through OpenRouter gets its reasoning in one piece, two cache marks, and its effort", async () => {
    const options = { name: "openrouter/anthropic/claude-sonnet-5.5", effort: "high" };
    const [first, second] = (await twoTurns(looking, options)).requests;
    expect(second.messages[2].reasoning_details).toEqual([
      { type: "reasoning.text", index: 0, text: "Let me think.", signature: "signed" },
    ]);
    const marked = ({ messages }) =>
      messages
        .flatMap(({ content }) => content ?? [])
        .flatMap((part) => (part.cache_control ? part.text : []));
    expect([marked(first), marked(second)]).toEqual([
      ["One.", "Two."],
      ["One.", "Done."],
    ]);
    expect(second.reasoning).toEqual({ effort: "high" });
  });

  test("DeepSeek gets reasoning_content on every turn, even those that had none", async () => {
    const vendor = await startVendor(() => ({ ...looking, isThoughtless: true }));
    const chat = await openChat(vendor.url, { name: "deepseek/deepseek-v4-pro" });
    (await chat.ask()).reply.answer(["Done."]);
    chat.conversation.tell("Go on.");
    expect((await chat.ask()).fault).toBeUndefined();
  });

  test("Gemini gets its signatures back", async () => {
    const { requests } = await twoTurns(looking, { name: "gemini/gemini-3.8-flash" });
    expect(requests[1].messages[2].tool_calls[0].extra_content).toBeDefined();
  });

  test("OpenRouter's own figure for a call is the one that is charged", async () => {
    const vendor = await startVendor(() => ({ usage: { cost: 0.004, is_byok: false } }));
    expect((await callOnce(vendor.url, { name: "openrouter/a/b" })).usd).toBe(0.004);
  });
});

describe("a model's settings", () => {
  const agentOf = (coder) => {
    const file = `${project({ run: { coders: [coder] } })}/run.yaml`;
    return loadRunFile(file).settings.coders[0].agent;
  };

  test.each([
    ["anthropic/claude-sonnet-5-5", "minimal", "Choose one of low, medium, high, xhigh, max"],
    ["anthropic/claude-haiku-4-5", "high", "takes no effort"],
    ["openai/gpt-6.1-sol", "none", 'has no effort "none"'],
    ["gemini/gemini-3.8-flash", "max", "Choose one of low, medium, high"],
  ])("%s is refused the effort %s before anything is spent", (model, effort, words) => {
    expect(() => agentOf({ model, effort })).toThrow(words);
    expect(agentOf({ model }).effort).toBeUndefined();
  });

  test.each([
    [{ model: "anthropic/claude-sonnet-5-5" }, [32_768, 128_000]],
    [{ model: "openai/gpt-4o" }, [8_192, 16_384]],
    [{ model: "anthropic/claude-sonnet-5-5", context_tokens: 8_000 }, [2_000, 4_000]],
    [{ model: "anthropic/claude-sonnet-5-5", max_output_tokens: 500 }, [500, undefined]],
  ])("%j has an output limit that starts at and may grow to %j", (coder, limits) => {
    const { maxOutputTokens, ceilingTokens } = agentOf(coder);
    expect([maxOutputTokens, ceilingTokens]).toEqual(limits);
  });

  test("a model that is too new for the price table has the model table's prices, and an unknown one has no made-up ones", () => {
    expect(resolveModel(none, "openai/gpt-6.2-sol").tariff).toMatchObject([
      { input: 2, cacheWrite: 2.5, output: 10 },
      { aboveTokens: 272_000, input: 4 },
    ]);
    expect(resolveModel(none, "openai/gpt-99")).toMatch(/config\.yaml:\nprices:\n.*input: DOLLARS/);
  });

  test("OpenAI is asked for the standard tier, and is not called again if it serves a dearer one", async () => {
    const vendor = await startVendor(() => ({ extra: { service_tier: "priority" } }));
    const { fault, usd } = await callOnce(vendor.url, { name: "openai/gpt-6.1-sol" });
    expect(vendor.requests[0].service_tier).toBe("default");
    expect(fault).toMatchObject({
      kind: "vendor",
      message: expect.stringContaining("priority tier"),
    });
    expect(usd).toBeGreaterThan(2 * vendor.billedUsd);
  });
});

describe("a model that is of no use", () => {
  const asText = { content: '<tool_call>{"name": "run_eval"}</tool_call>' };

  test.each([
    [{ finish: "refusal" }, 50, 3, /refused the task in 3 iterations\. Reword/],
    [asText, 2, 2, /made no tool call that could be run in 2 iterations.*--jinja/],
    [asText, 50, 10, /made no tool call that could be run in 10 iterations/],
  ])(
    "and answers %j for up to %i iterations fails the run after %i, with what to change",
    async (answer, most, done, words) => {
      const vendor = await startVendor(() => answer);
      const dir = project({ run: { ...vendor.config, policies: { max_iterations: most } } });
      expect(await run(dir, [], env)).toMatchObject({
        code: 1,
        json: { status: "failed", iterations: done, stop_reason: expect.stringMatching(words) },
      });
    },
  );

  test("is not one that has worked once", async () => {
    const working = { calls: [call("write_file", { path: "candidate.sh", content: scoring(5) })] };
    const vendor = await startVendor(() =>
      vendor.requests.length === 2 ? working : { finish: "refusal" },
    );
    const dir = project({ run: { ...vendor.config, policies: { max_iterations: 6 } } });
    expect((await run(dir, [], env)).json).toMatchObject({ status: "done", iterations: 6 });
  });

  test("fails the probe, and so does a vendor that refuses the second turn", async () => {
    const calling = { calls: [call("run_command", { command: "date" })] };
    const vendor = await startVendor(({ model }, turn) => {
      if (model === "mute") return asText;
      return turn === 0 ? calling : model === "sound" ? {} : { status: 400, message: "no" };
    });
    const names = ["mock/mute", "mock/fussy", "mock/sound"];
    const prices = Object.fromEntries(names.map((name) => [name, PRICE]));
    const home = folder({ "config.yaml": { providers: vendor.config.providers, prices } });
    const { json } = await pawl(home, ["providers", "--probe", names.join(), "--json"], {
      ...env,
      PAWL_CONFIG_DIR: home,
    });
    expect(json.map(({ error }) => error)).toEqual([
      expect.stringContaining("made no tool call"),
      "after a tool call: 400 no",
      null,
    ]);
  });
});
