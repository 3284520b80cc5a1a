import { expect, test } from "vitest";
import { modelRun, openScheduler } from "../../test/support/scheduler.ts";
import { Activity } from "./activity.ts";

test("slow work is named, with its time, at least every 30 seconds", async () => {
  const { run: owned, api, jobs, evaluate, drainGate } = await openScheduler(modelRun);
  const activity = new Activity(0);
  let nowMs = 0;
  owned.listeners.add((event) => activity.see(event, false, nowMs));
  const linesUntil = (untilMs) => {
    const lines = [];
    for (; nowMs < untilMs; nowMs += 1_000)
      lines.push(activity.lineDue(owned.state, nowMs)?.trim());
    return lines.filter(Boolean);
  };

  const [step] = jobs("step");
  const lease = await api.claim(step, "test");
  expect(linesUntil(130_000)).toEqual(
    ["25 s", "50 s", "75 s", "100 s", "2 min 5 s"].map((time) =>
      expect.stringMatching(new RegExp(`^… the gate is running \\w+ on #0 \\(${time}\\)$`)),
    ),
  );
  await api.finish(step, await evaluate(lease));
  await drainGate();

  const [job] = jobs("iteration");
  await api.claim(job, "test");
  const asked = { id: `${job.attemptId}.1`, inputTokens: 1, outputTokens: 1 };
  await api.reserve(job, asked, new AbortController().signal);
  expect(linesUntil(160_000)).toEqual(["… m is waiting for mock/coder (20 s)"]);
});
