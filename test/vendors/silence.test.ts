/** Nothing stalls in silence: quiet vendors, slow tools, and what is said meanwhile. */
import { expect, test } from "vitest";
import { eventsOf, project, run, scoring, sleepers, uniqueSeconds } from "../support/project.ts";
import { call, KEY, startVendor } from "../support/vendor.ts";

const env = { MOCK_KEY: KEY };
const write = call("write_file", { path: "candidate.sh", content: scoring(5) });

test.each([
  ["no headers", () => new Promise(() => {})],
  ["headers and then nothing", () => ({ isStalled: true, isEarly: true })],
  ["part of a reply and then nothing", () => ({ isStalled: true })],
])("a call that gets %s is given up, and made again", async (_, silence) => {
  const vendor = await startVendor(
    (_, turn) => (vendor.requests.length === 1 ? silence() : { calls: turn === 0 ? [write] : [] }),
    { silence_seconds: 1 },
  );
  const { json, stderr } = await run(project({ run: vendor.config }), [], env);
  expect(stderr).toMatch(/it sent nothing for 1 s.*trying again/);
  expect([json.champion_score, json.doubtful_cost_usd > 0]).toEqual([5, true]);
});

test("time in tools counts against the iteration, and a command ends with it", async () => {
  const seconds = uniqueSeconds();
  const slow = call("run_command", { command: `sleep ${seconds}`, timeout_seconds: 600 });
  const vendor = await startVendor(() => ({ calls: [write, slow, slow] }));
  const policies = { max_iterations: 1, iteration_timeout_seconds: 4 };
  const dir = project({ run: { ...vendor.config, policies } });
  const { json } = await run(dir, [], env);
  expect([json.champion_score, vendor.requests.length, sleepers(seconds)]).toEqual([5, 1, []]);
  expect(eventsOf(dir, "notice.given")[0].text).toContain("iteration_timeout_seconds has run out");
});
