import { pino } from "pino";
import { expect, test } from "vitest";
import { SimulatedRun, simulatedCoders } from "../../bench/simulated-run.ts";
import { Dispatcher } from "./dispatcher.ts";

test("a run has four jobs waiting in a queue, and more only while they are being claimed", async () => {
  const run = new SimulatedRun(1, { noise: 0 }, { coders: simulatedCoders(100) });
  await run.calibrate();
  const offered = [];
  const dispatcher = new Dispatcher(
    { add: async (_, job) => offered.push(job) },
    pino({ enabled: false }),
  );
  const offerAt = (nowMs, isClaimed) => {
    dispatcher.offer(run.state, nowMs);
    const { length } = offered.splice(0);
    for (let count = 0; isClaimed && count < length; count++) run.begin();
    return length;
  };
  expect([0, 1, 2].map((nowMs) => offerAt(nowMs, true))).toEqual([4, 8, 15]);
  expect([3, 3_000].map((nowMs) => offerAt(nowMs, false))).toEqual([30, 4]);
});
