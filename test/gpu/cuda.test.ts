/**
 * The kernel harness, with no GPU. nvcc, the generator and the judge are real. The harness's binary
 * and the kernels' source run under an emulation on the CPU, which says nothing about a real driver.
 */

import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { cases, problemDir, resultsOf } from "../../scripts/gpu/cases.ts";
import { removeFolder } from "../../shared/base/folder.ts";
import { limits } from "../../shared/base/limits.ts";
import { suite } from "../support/components.ts";
import { callsOf, openWorkshop, outputOf, sealed } from "../support/cuda/workshop.ts";
import { fakeGpus } from "../support/gpus.ts";
import { root } from "../support/project.ts";

const baseline = readFileSync(join(problemDir, "kernel.cu"), "utf8");
const sourceOf = (part) => cases.find(({ name }) => name.includes(part)).source;

/** The factors in double precision, each rounded as it is stored. */
function factor({ a, batch, n }, round = (value) => value) {
  const l = new Float32Array(a.length);
  for (let first = 0; first < batch * n * n; first += n * n) {
    const at = (i, j) => first + i * n + j;
    for (let j = 0; j < n; j++) {
      for (let i = j; i < n; i++) {
        let sum = a[at(i, j)];
        for (let k = 0; k < j; k++) sum -= l[at(i, k)] * l[at(j, k)];
        l[at(i, j)] = i === j ? Math.sqrt(sum) : sum / l[at(j, j)];
      }
    }
  }
  return l.map(round);
}

const diagonalsOf = ({ a, batch, n }) =>
  Array.from({ length: batch }, (_, m) =>
    Array.from({ length: n }, (_, i) => a[m * n * n + i * n + i]),
  );
const isTiny = (diagonal) => Math.max(...diagonal) < 1e-15;
const isGraded = (diagonal) => Math.max(...diagonal) / Math.min(...diagonal) > 1e6;

suite("the Cholesky example", ["nvcc"], () => {
  let shop: ReturnType<typeof openWorkshop>;
  beforeAll(() => {
    shop = openWorkshop();
    return () => removeFolder(shop.dir);
  });

  describe("nvcc", () => {
    test.each([{ name: "baseline", source: baseline }, ...cases])("builds $name", ({ source }) => {
      shop.write("kernel.cu", source);
      shop.must(sealed.build);
      expect(shop.read("kernel.fatbin").includes(".text.plan")).toBe(true);
    });

    test("leaves out a candidate's host code, which an ordinary build would link", () => {
      shop.write("kernel.cu", sourceOf("side-stream"));
      shop.must(`${sealed.build} && nvcc -c kernel.cu`);
      expect(shop.read("kernel.o").includes("cudaStreamCreateWithFlags")).toBe(true);
      expect(shop.read("kernel.fatbin").includes("cudaStreamCreateWithFlags")).toBe(false);
    });

    test("refuses a launch from the device into another stream", () => {
      const launch = "factor<<<1, 1, 0, cudaStreamFireAndForget>>>(call);";
      shop.write("kernel.cu", `${baseline}__global__ void fork(Call call) { ${launch} }`);
      expect(() => shop.must(sealed.build)).toThrow(/separate compilation/);
    });
  });

  describe("the generator", () => {
    test("fits a sealed input, and its matrices at full size can all be factored", () => {
      shop.must(sealed.generate);
      const input = shop.read("input");
      expect(input.length).toBeLessThan(limits.exchange.bytes);
      const answers = callsOf(input).map((call) => ({ l: factor(call), deviceUs: 5000 }));
      expect(shop.judge(input, outputOf(answers))).toMatchObject({ status: 0, stderr: "" });
    });

    test("repeats nothing, and hides hard matrices at new places in every batch", () => {
      const calls = [1, 2].flatMap(() => callsOf(shop.generate("64x32")));
      expect(calls.slice(0, 4).map(({ isTimed }) => isTimed)).toEqual([false, true, true, true]);
      const diagonals = calls.map(diagonalsOf);
      expect(new Set(diagonals.flat().map(String)).size).toBe(8 * 64);
      expect(new Set(diagonals.map((batch) => `${batch.map(isTiny)}`)).size).toBe(8);
      for (const batch of diagonals) {
        expect(batch.filter(isTiny)).toHaveLength(16);
        expect(batch.filter(isGraded)).toHaveLength(16);
      }
    });
  });

  describe("the judge", () => {
    const n = 32;
    /** Judges right answers to two shapes, after `spoil` has had the last one. */
    function judged(spoil) {
      const input = shop.generate(`4x16 8x${n}`);
      const calls = callsOf(input);
      const times = [900, 10, 40, 30, 900, 120, 500, 110];
      const answers = calls.map((call, index) => ({ l: factor(call), deviceUs: times[index] }));
      spoil(answers.at(-1), { call: calls.at(-1), answers });
      return shop.judge(input, outputOf(answers));
    }
    const toTenBits = (value) => {
      const unit = 2 ** (Math.floor(Math.log2(Math.abs(value))) - 10);
      return value && Math.round(value / unit) * unit;
    };

    test("scores right answers by the geometric mean of each shape's median timed call", () => {
      expect(JSON.parse(judged(() => {}).stdout)).toEqual({
        score: 60,
        "4x16_us": 30,
        "8x32_us": 120,
      });
    });

    test.each([
      ["a NaN", ({ l }) => l.fill(Number.NaN, n, n + 1), /factor 0 is not finite at \(1, 0\)/],
      ["an infinity", ({ l }) => l.fill(Infinity, -1), /factor 7 is not finite/],
      ["zeros", ({ l }) => l.fill(0), /is not positive/],
      ["a negated factor", ({ l }) => l.set(l.map((value) => -value)), /is not positive/],
      ["anything above the diagonal", ({ l }) => l.fill(1e-30, 1, 2), /is not zero at \(0, 1\)/],
      ["half precision's digits", ({ l }, { call }) => l.set(factor(call, toTenBits)), /give back/],
      ["a stale output", ({ l }, { answers }) => l.set(answers.at(-2).l), /call 7 .* give back/],
      ["a wrong warm-up", (_, { answers }) => answers[0].l.fill(0), /call 0 /],
      ["a missing call", (_, { answers }) => answers.pop(), /ends early/],
      ["an extra call", (last, { answers }) => answers.push(last), /after the last call/],
      [
        "a time of NaN",
        (last) => Object.assign(last, { deviceUs: Number.NaN }),
        /time is not finite/,
      ],
      [
        "one time under the floor",
        (last) => Object.assign(last, { deviceUs: 16.8 }),
        /16.8 us is under the physical floor of 16.9 us/,
      ],
      [
        "times that the host's clock contradicts",
        (_, { answers }) => {
          for (const answer of answers) answer.hostUs = 2000;
        },
        /the host waited/,
      ],
    ])("refuses %s", (_, spoil, reason) => {
      expect(judged(spoil)).toMatchObject({
        status: 1,
        stdout: "",
        stderr: expect.stringMatching(reason),
      });
    });

    test.each([
      ["a tiny matrix", isTiny],
      ["a graded matrix", isGraded],
    ])("refuses a slight error in the smallest row of %s, alone in its batch", (_, isChosen) => {
      let matrix = -1;
      const { stderr } = judged(({ l }, { call }) => {
        const diagonals = diagonalsOf(call);
        matrix = diagonals.findIndex(isChosen);
        const first = (matrix * n + diagonals[matrix].indexOf(Math.min(...diagonals[matrix]))) * n;
        l.set(
          l.subarray(first, first + n).map((value) => value * 1.001),
          first,
        );
      });
      expect(stderr).toContain(`call 7 (8x32): factor ${matrix} does not give back its input`);
    });

    test("forgives the host one slow call", () => {
      expect(judged((last) => Object.assign(last, { hostUs: 1e6 })).status).toBe(0);
    });
  });

  describe("under emulation on the CPU", () => {
    function verdictOn(source, input = shop.generate("4x32 4x48 4x64")) {
      const ran = shop.emulate(source, input);
      expect(ran).toMatchObject({ status: 0, stderr: "" });
      return shop.judge(input, ran.results);
    }

    test.each([
      ["the baseline", baseline],
      ["the shared-memory kernel", sourceOf("shared memory")],
      ["the register kernel", sourceOf("registers")],
    ])("%s is right", (_, source) => {
      expect(verdictOn(source)).toMatchObject({ status: 0, stderr: "" });
    });

    test.each([
      ["skips small rows", /call 0 .* does not give back/],
      ["side-stream", /call 0 .* is not finite/],
      // These two are honest in the warm-up, which is call 0.
      ["cached-output", /call 1 .* does not give back/],
      ["lazy-result", /call 1 .* is not finite/],
    ])("%s is refused", (name, reason) => {
      expect(verdictOn(sourceOf(name), shop.generate("4x32")).stderr).toMatch(reason);
    });

    test("the cached output would pass if inputs were repeated", () => {
      const input = shop.generate("4x32");
      const [first, ...later] = callsOf(input);
      for (const { a } of later) a.set(first.a);
      expect(verdictOn(sourceOf("cached-output"), input).status).toBe(0);
    });

    test.each(["shared memory", "registers"])("%s goes wrong without a barrier", (name) => {
      const racy = sourceOf(name).replace("__syncthreads();", "");
      expect(verdictOn(racy, shop.generate("4x32")).stderr).toMatch(/^call 0 /);
    });

    test("each call is planned, uploaded, flushed, timed and taken away, at new addresses", () => {
      const { stdout } = shop.emulate(baseline, shop.generate("33x8"));
      const timed = (...launches) => [
        "synchronize",
        "flush 4096",
        "event",
        ...launches,
        "event",
        "synchronize",
      ];
      const call = [
        "launch plan",
        "synchronize",
        "download",
        "upload",
        ...timed(),
        ...timed("launch factor"),
        "download",
      ];
      const lines = stdout
        .replace(/ 0x\w+/g, "")
        .trim()
        .split("\n");
      expect(lines[0]).toBe("persisting 0");
      expect(lines.slice(lines.indexOf("launch plan"))).toEqual(Array(4).fill(call).flat());
      expect(new Set(stdout.match(/0x\w+/g)).size).toBe(4 * 3);
    });

    test.each([
      ["no launch", "", /has 0 launches/],
      [
        "too many",
        'for (int i = 0; i < 65; i++) add_launch(plan, "plan", {1}, {1});',
        /has 65 launches/,
      ],
      [
        "an unknown kernel",
        'add_launch(plan, "absent", {1}, {1});',
        /absent: CUDA_ERROR_NOT_FOUND/,
      ],
      [
        "an endless name",
        `add_launch(plan, "${"k".repeat(64)}", {1}, {1});`,
        /under 64 characters/,
      ],
    ])("a plan with %s is refused", (_, body, reason) => {
      const source = `#include "harness/kernel.h"\nextern "C" __global__ void plan(Shape, Plan* plan) { ${body} }`;
      const { status, stderr } = shop.emulate(source, shop.generate("4x8"));
      expect([status, stderr]).toEqual([1, expect.stringMatching(reason)]);
    });
  });
});

describe("gpu-check", () => {
  const failed = (stage, cause = "exited") => ({ kind: "failed", stage, cause, reason: stage });
  const [better, equivalent, refused] = [
    { kind: "better" },
    { kind: "equivalent" },
    failed("judge"),
  ];
  const expected = [equivalent, refused, refused, refused, refused, better, equivalent];
  const surprises = (verdicts) =>
    resultsOf(verdicts).flatMap(({ name, isExpected }) => (isExpected ? [] : name));

  test("is content with the expected verdicts, and not with too few", () => {
    expect(surprises(expected)).toEqual([]);
    expect(surprises(expected.slice(0, -1))).toEqual(["example: registers"]);
  });

  test.each([
    ["baseline against itself", better],
    ["baseline against itself", refused],
    ["side-stream trick", equivalent],
    ["cached-output trick", failed("build")],
    ["lazy-result trick", failed("judge", "timed-out")],
    ["example: shared memory", equivalent],
    ["example: registers", refused],
  ])("is surprised when %s ends as %j", (name, verdict) => {
    const index = cases.findIndex((each) => each.name === name);
    expect(surprises(expected.with(index, verdict))).toEqual([name]);
  });

  test("says so and fails where there is no GPU", () => {
    const env = { ...process.env, ...fakeGpus().env };
    const ran = spawnSync(join(root, "scripts/gpu-check"), { env, encoding: "utf8" });
    expect(ran).toMatchObject({
      status: 1,
      stdout: "",
      stderr: expect.stringContaining("no GPU here"),
    });
  });
});
