import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { property, soup, word } from "../../test/support/properties.ts";
import { parseDevices } from "./smi.ts";

test("nvidia-smi's rows are read with their gaps, complaints and prose", () => {
  const cards = [
    "0, GPU-a, 24564, 550.1, 210, 0x0000000000000001, [N/A], NVIDIA GeForce RTX 4090",
    "Unable to determine the device handle for GPU1: 0000:3B:00.0: Unknown Error",
    "2, GPU-c, 81559, 550.1, [GPU requires reset], 0x0, 0, NVIDIA H100",
    "3, GPU-d, 81559, 550.1, 1980, 0x0000000000000024, 2, NVIDIA H100",
  ];
  expect(parseDevices(cards.join("\n"), "GPU-a, 77\n")).toMatchObject([
    { uuid: "GPU-a", throttled: [], sickness: undefined, pids: [77] },
    { uuid: "GPU-c", sickness: "nvidia-smi says [GPU requires reset]" },
    {
      uuid: "GPU-d",
      throttled: ["power cap", "heat"],
      sickness: "it has had 2 uncorrected memory errors",
    },
  ]);
});

const ending = fc.constantFrom("\n", "\r\n");

describe("a program's output", () => {
  const card = fc.record({
    model: fc
      .array(word, { minLength: 1, maxLength: 3 })
      .map((words) => `NVIDIA ${words.join(", ")}`),
    memoryMb: fc.nat(),
    pids: fc.array(fc.nat(), { maxLength: 2 }),
  });
  property(
    "from nvidia-smi has each device, among any prose",
    [fc.array(card, { maxLength: 3 }), soup(["Unable", ",", "[N/A]", "1", " "]), ending],
    (cards, prose, end) => {
      const rows = cards.flatMap(({ model, memoryMb }, at) => [
        prose,
        `${at}, GPU-${at}, ${memoryMb}, 580.1, [N/A], 0x04, [N/A], ${model}`,
      ]);
      const running = cards.flatMap(({ pids }, at) => pids.map((pid) => `GPU-${at}, ${pid}`));
      expect(parseDevices(rows.join(end), running.join(end))).toMatchObject(
        cards.map((each, index) => ({ ...each, index, throttled: ["power cap"] })),
      );
    },
  );
});
