import { expect, test } from "vitest";
import { vet } from "./vet.ts";

test.each([
  [{ tools: [{ type: "web_search_20250305" }] }, "own tool web_search"],
  [
    {
      messages: [
        { type: "additional_tools", tools: [{ type: "namespace", tools: [{ type: "mcp" }] }] },
      ],
    },
    "own tool mcp",
  ],
  [
    {
      messages: [
        { role: "user", content: [{ type: "tool_result", content: [{ type: "input_audio" }] }] },
      ],
    },
    "type input_audio",
  ],
  [{ system: [{ type: "text", cache_control: { ttl: "1h" } }] }, "lasts 1h"],
  [{ compaction: {} }, "the field compaction"],
  [{ messages: [{ id: "msg_1" }] }, "item_reference"],
  [{ messages: [{ role: "user", content: { type: "tool_addition" } }] }, "type tool_addition"],
  [{ context_management: { edits: [{ type: "compact_20260112" }] } }, "compaction"],
])("the gateway refuses %j", (request, words) => {
  expect(vet({ api: "messages", model: "m", maxOutputTokens: 9 }, request)).toContain(words);
});

test("the gateway takes out a service tier, and leaves a note in place of a picture", () => {
  const result = (part) => [{ role: "user", content: [{ type: "tool_result", content: [part] }] }];
  const request = { service_tier: "priority", messages: result({ type: "image", source: {} }) };
  expect(vet({ api: "messages", model: "m", maxOutputTokens: 9 }, request)).toEqual({
    model: "m",
    max_tokens: 9,
    messages: result({ type: "text", text: expect.stringContaining("left out") }),
  });
});
