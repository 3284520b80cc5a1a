import { expect, onTestFinished, test, vi } from "vitest";
import { whileSaying } from "./activity.ts";
import { say, sayTo } from "./output.ts";

test("slow work is reported only while it says nothing itself", async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const lines = [];
  sayTo((line) => lines.push(line.trim()));
  const work = Promise.withResolvers();
  const done = whileSaying("preparing", work.promise);

  await vi.advanceTimersByTimeAsync(2_000);
  say("installing");
  const own = setInterval(() => say("still installing"), 25_000);
  await vi.advanceTimersByTimeAsync(50_000);
  clearInterval(own);
  await vi.advanceTimersByTimeAsync(29_000);
  work.resolve();
  await done;
  expect(lines).toEqual([
    "installing",
    "still installing",
    "still installing",
    "… preparing (78 s)",
  ]);
});
