/** A project that pi-autoresearch has worked in: a script there prints `METRIC name=value` lines. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { OWN_LOOP } from "./autoresearch.ts";
import { folderFault, type Options, type Peer, type Translation } from "./peer.ts";
import { namedPrograms } from "./program.ts";

/** The present layout, and the flat one before it. */
const LAYOUTS = [
  {
    all: ".auto",
    measure: ".auto/measure.sh",
    checks: ".auto/checks.sh",
    prompt: ".auto/prompt.md",
    log: ".auto/log.jsonl",
  },
  {
    all: "autoresearch.*",
    measure: "autoresearch.sh",
    checks: "autoresearch.checks.sh",
    prompt: "autoresearch.md",
    log: "autoresearch.jsonl",
  },
] as const;
const TIMEOUT_SECONDS = 600;

const ConfigLine = z.object({
  type: z.literal("config"),
  metricName: z.string(),
  bestDirection: z.string().optional(),
});

interface Goal {
  metric: string;
  isHigherBetter: boolean;
}

export const piAutoresearch: Peer = {
  name: "pi-autoresearch",
  layout: LAYOUTS.map(({ measure }) => measure).join(" or "),
  recognizes: (folder) => findLayout(folder) !== undefined,
  translate,
};

function findLayout(folder: string): (typeof LAYOUTS)[number] | undefined {
  return LAYOUTS.find(({ measure }) => existsSync(join(folder, measure)));
}

function translate(folder: string, names: string[], options: Options): Translation {
  const layout = findLayout(folder) ?? LAYOUTS[0];
  const has = (path: string): boolean => existsSync(join(folder, path));
  const read = (path: string): string =>
    has(path) ? readFileSync(join(folder, path), "utf8") : "";
  const prompt = read(layout.prompt);
  const goal = goalInLog(read(layout.log)) ?? goalInPrompt(prompt);
  const metric = options.metric ?? goal?.metric;
  // The recorded direction says nothing about any other metric.
  if (!metric || (metric !== goal?.metric && !options.direction)) {
    const cause = `neither ${layout.log} nor ${layout.prompt} says how to rank by ${metric ?? "a metric"}`;
    const fix = `Say so in a run file, as peer: {metric: ${metric ?? "NAME"}, direction: minimize}.`;
    throw folderFault(folder, `${cause}. ${fix}`);
  }
  return {
    problem: {
      description: prompt && `${OWN_LOOP}\n\n${prompt}`,
      candidate: namedPrograms(folder, names, options.program) ?? ["."],
      visible: ["."],
      protected: [layout.all],
      score: {
        metric,
        direction: goal?.isHigherBetter ? "maximize" : "minimize",
        framework: "none",
      },
      timeout_seconds: TIMEOUT_SECONDS,
    },
    benchmark: `bash ${layout.measure}`,
    correctness: has(layout.checks) ? `bash ${layout.checks}` : undefined,
    choice: `with ${layout.measure}, scored by ${metric}`,
    notices: [],
  };
}

/** A new config line is added whenever the goal changes, so the last one holds. */
function goalInLog(log: string): Goal | undefined {
  const config = log
    .split("\n")
    .flatMap((line) => ConfigLine.safeParse(parseLine(line)).data ?? [])
    .at(-1);
  return config && { metric: config.metricName, isHigherBetter: config.bestDirection === "higher" };
}

/** A log may end in half a line. */
function parseLine(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

/** The usual prompt has a line such as "**Primary**: total_ms (ms, lower is better)". */
function goalInPrompt(prompt: string): Goal | undefined {
  const [, metric, way] =
    /\*\*Primary\W+([\w.µ]+)[^\n]*?(?<!\/)\b(lower|higher) is better/i.exec(prompt) ?? [];
  return metric ? { metric, isHigherBetter: way?.toLowerCase() === "higher" } : undefined;
}
