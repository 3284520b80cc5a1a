/** ShinkaEvolve's folder: evaluate.py, initial.<ext>, and shinka*.yaml or run_evo.py. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { limits } from "../../../../shared/base/limits.ts";
import { displayPath, readText } from "../../../../shared/base/user-files.ts";
import { optional, text } from "../../../../shared/config/schemas/fields.ts";
import { readConfig } from "./config.ts";
import type { Format, Settings } from "./evolve.ts";

const DEFAULT_TIMEOUT_SECONDS = 600;

const Evo = optional(z.object({ task_sys_msg: optional(text) }));
const Argument = z.unknown().transform(asPythonPrints);
const Job = optional(
  z.object({
    time: optional(text.refine((time) => /^\d+:\d\d:\d\d$/.test(time), "must be HH:MM:SS.")),
    extra_cmd_args: optional(z.record(z.string(), Argument)),
  }),
);
const Config = z.object({ evo: Evo, evo_config: Evo, job: Job, job_config: Job });

export const shinkaEvolve: Format = {
  name: "ShinkaEvolve",
  evaluator: "evaluate",
  seed: "initial",
  configPrefix: "shinka",
  runner: "run_shinka.py",
  standIns: ["shinka/__init__.py", "shinka/core/__init__.py", "shinka/core/wrap_eval.py"],
  read,
};

function read(folder: string, configPath: string | undefined): Settings {
  const config = readConfig(configPath, Config);
  const job = config.job_config ?? config.job;
  // Many tasks keep their settings in a launch script, which is searched for literals and never run.
  const scriptPath = join(folder, "run_evo.py");
  const script = existsSync(scriptPath) ? readText(scriptPath, limits.configBytes) : "";
  const time = job?.time ?? /\btime\s*=\s*["'](\d+:\d\d:\d\d)["']/.exec(script)?.[1];
  const timeoutSeconds = time?.split(":").reduce((sum, part) => sum * 60 + Number(part), 0);
  const unread = "extra_cmd_args is not read from here. Put it under job_config in shinka.yaml";
  const hasUnread = script.includes("extra_cmd_args") && !job?.extra_cmd_args;
  return {
    description: (config.evo_config ?? config.evo)?.task_sys_msg ?? taskTextIn(script),
    timeoutSeconds: timeoutSeconds || DEFAULT_TIMEOUT_SECONDS,
    flags: Object.entries(job?.extra_cmd_args ?? {}).flatMap(([key, value]) => [
      `--pass=--${key}`,
      `--pass=${value}`,
    ]),
    notices: hasUnread ? [`${displayPath(scriptPath)}: ${unread}`] : [],
  };
}

function asPythonPrints(value: unknown): string {
  if (typeof value === "boolean") return value ? "True" : "False";
  if (value === null) return "None";
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

const STRING = /("""|'''|"|')((?:\\.|[^\\])*?)\1/gs;
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", "\n": "" };

/** The string, or run of strings in brackets, first assigned to a name that ends in sys_msg. */
function taskTextIn(script: string): string | undefined {
  const start = /sys_msg\s*=\s*(\(\s*)?(?=["'])/i.exec(script);
  if (!start) return undefined;
  const rest = script.slice(start.index + start[0].length);
  let joined = "";
  let end = 0;
  for (const match of rest.matchAll(STRING)) {
    if (rest.slice(end, match.index).trim() !== "") break;
    joined += match[2];
    end = match.index + match[0].length;
    if (!start[1]) break;
  }
  return joined.replace(/\\([nt\n"'\\])/g, (_, letter: string) => ESCAPES[letter] ?? letter);
}
