/** What Pawl adds to each candidate. Floors are taken in turns with the run, since machines drift. */
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { mean, median } from "../../kinds/optimize/statistics/evidence.ts";
import type { Event } from "../../shared/events/events.ts";
import { defaultImage } from "../../shared/sandbox/docker-image.ts";
import { EVALUATE, installed, type Observed, runLosing, timeCommand } from "./losing-run.ts";

const BLOCK = 100;
const FLOOR_LAUNCHES = 30;

/** From each reply to the next request: all that a lone coder's candidate takes but the model. */
export function turnTimesMs({ askedAtMs, repliedAtMs }: Observed): number[] {
  return repliedAtMs.map((atMs, index) => (askedAtMs[index + 1] ?? Number.NaN) - atMs);
}

function compareWithFloor(ms: number, floorMs: number): Record<string, number> {
  const [whole, floor, ratio] = [ms.toFixed(1), floorMs.toFixed(1), (ms / floorMs).toFixed(2)];
  return { ms: Number(whole), "floor, ms": Number(floor), ratio: Number(ratio) };
}

/** Each block's mean turn, and the bare evaluator's mean time just before and after it. */
async function measureInBlocks(
  main: string,
  sandbox: "none" | "bwrap",
  candidates: number,
  callMs = 0,
): Promise<{ blocks: { ms: number; floorMs: number }[]; events: Event[] }> {
  const floors: number[] = [];
  const observed = await runLosing({
    ...{ main, sandbox, coders: 1, candidates: candidates + 1 },
    async beforeReply(count, dir) {
      if (callMs > 0) await sleep(callMs);
      if (count % BLOCK === 0) floors.push(await timeCommand(EVALUATE, dir, FLOOR_LAUNCHES));
    },
  });
  const turns = turnTimesMs(observed);
  const blocks = floors.slice(1).map((after, index) => ({
    ms: mean(turns.slice(index * BLOCK, (index + 1) * BLOCK)),
    floorMs: mean([floors[index] ?? after, after]),
  }));
  return { blocks, events: observed.events };
}

/** Each part of a turn, by the events that open and close it. A part holds its opening event's sync. */
const PARTS = new Map([
  ["call.reserved call.settled", "the call, with the mock's own time"],
  ["call.settled node.proposed", "tools and syntax tree"],
  ["node.proposed attempt.started", "queue"],
  ["attempt.started node.settled", "launch"],
  ["node.settled call.reserved", "verdict and next request"],
]);

function splitTime(events: Event[]): Record<string, number> {
  const marks = events.filter(({ type }) => [...PARTS.keys()].some((key) => key.startsWith(type)));
  const spans = marks.slice(1).map(({ type, at }, index) => ({
    part: PARTS.get(`${marks[index]?.type} ${type}`),
    ms: Date.parse(at) - Date.parse(marks[index]?.at ?? at),
  }));
  return Object.fromEntries(
    PARTS.values().map((name) => [
      name,
      median(spans.filter(({ part }) => part === name).map(({ ms }) => ms)),
    ]),
  );
}

export async function overhead(): Promise<void> {
  const main = installed();
  const rows: [string, object][] = [];
  for (const sandbox of ["none", "bwrap"] as const) {
    for (const [callMs, candidates] of [
      [0, 500],
      [150, 200],
    ] as const) {
      const { blocks, events } = await measureInBlocks(main, sandbox, candidates, callMs);
      const [ms, floorMs] = [blocks.map((each) => each.ms), blocks.map((each) => each.floorMs)];
      const row = { ...compareWithFloor(mean(ms), mean(floorMs)), ...splitTime(events) };
      rows.push([`${sandbox}, at ${callMs} ms a call`, row]);
    }
  }
  console.table(Object.fromEntries(rows));
}

/** The model takes 2 s. The floor is taken at the end of that time, when Pawl has nothing to do. */
export async function docker(): Promise<void> {
  const dockerSays = (...args: string[]): string =>
    execFileSync("docker", args, { encoding: "utf8" }).trim();
  using stack = new DisposableStack();
  let container = "";
  const floors: number[] = [];
  const observed = await runLosing({
    ...{ main: installed(), sandbox: "docker", coders: 1, candidates: 30 },
    async beforeReply(count, dir) {
      if (count === 0) {
        container = dockerSays("run", "-d", "--rm", "--net=none", defaultImage, "sleep", "600");
        stack.defer(() => dockerSays("rm", "--force", container));
        dockerSays("cp", dir, `${container}:/problem`);
      }
      await sleep(2_000);
      floors.push(
        await timeCommand(["docker", "exec", "-w/problem", container, ...EVALUATE], dir, 1),
      );
    },
  });
  console.table({ docker: compareWithFloor(mean(turnTimesMs(observed)), mean(floors)) });
}

export async function growth(): Promise<void> {
  const { blocks } = await measureInBlocks(installed(), "none", 10_000);
  const shown = [0, 1, 9, 49, 98, 99].map((index) => {
    const { ms = 0, floorMs = 0 } = blocks[index] ?? {};
    return [`${index * BLOCK + 1} to ${(index + 1) * BLOCK}`, compareWithFloor(ms, floorMs)];
  });
  console.table(Object.fromEntries(shown));
}

/** The ideal is a candidate from every coder each time that the model and the bare evaluator have run. */
export async function crowd(): Promise<void> {
  const [coders, each, callMs] = [32, 32, 1_000];
  let floorMs: Promise<number> | undefined;
  const { settledAtMs, peakMegabytes } = await runLosing({
    ...{ main: installed(), sandbox: "none", coders, candidates: coders * each },
    async beforeReply(_, dir) {
      floorMs ??= timeCommand(EVALUATE, dir, FLOOR_LAUNCHES);
      await Promise.all([floorMs, sleep(callMs)]);
    },
  });
  // All coders start at once, so the first verdicts come in a burst.
  const steady = settledAtMs.slice(2 * coders);
  const rate = (1000 * (steady.length - 1)) / ((steady.at(-1) ?? 0) - (steady[0] ?? 0));
  const idealRate = (1000 * coders) / (callMs + ((await floorMs) ?? 0));
  console.table({
    "candidates a second": rate.toFixed(1),
    "share of the ideal rate": `${((100 * rate) / idealRate).toFixed(1)}%`,
    "bare evaluator, ms": (await floorMs)?.toFixed(1),
    "peak memory, MB": peakMegabytes.toFixed(0),
  });
}

/** From the command's start to the first new candidate's verdict. */
export async function first(): Promise<void> {
  const main = installed();
  const [starts, floors]: [number[], number[]] = [[], []];
  while (starts.length < 11) {
    const { settledAtMs } = await runLosing({
      main,
      sandbox: "none",
      coders: 1,
      candidates: 1,
    });
    starts.push(...settledAtMs);
    floors.push(await timeCommand([process.execPath, "--eval", ""], ".", 3));
  }
  console.table({
    "first candidate, over a bare Node": compareWithFloor(median(starts), median(floors)),
  });
}
