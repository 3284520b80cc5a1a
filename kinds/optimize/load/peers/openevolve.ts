/** OpenEvolve's folder: evaluator.py, initial_program.<ext> and config*.yaml. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { displayPath } from "../../../../shared/base/user-files.ts";
import {
  flag,
  list,
  number,
  optional,
  seconds,
  section,
  text,
} from "../../../../shared/config/schemas/fields.ts";
import { readConfig } from "./config.ts";
import type { Format, Settings } from "./evolve.ts";

const Config = z.object({
  prompt: section(z.object({ system_message: optional(text) })),
  evaluator: section(
    z.object({
      timeout: optional(seconds),
      cascade_evaluation: flag.default(true),
      cascade_thresholds: optional(list(number(z.number()))),
      enable_artifacts: flag.default(true),
      use_llm_feedback: flag.default(false),
    }),
  ),
});

export const openEvolve: Format = {
  name: "OpenEvolve",
  evaluator: "evaluator",
  seed: "initial_program",
  configPrefix: "config",
  runner: "run_openevolve.py",
  standIns: ["openevolve/__init__.py", "openevolve/evaluation_result.py"],
  read,
};

function read(folder: string, configPath: string | undefined, script = "evaluator.py"): Settings {
  const { prompt, evaluator } = readConfig(configPath, Config);
  const thresholds = evaluator.cascade_thresholds ?? [0.5, 0.75];
  const source = readFileSync(join(folder, script), "utf8");
  const stages = new Set(evaluator.cascade_evaluation ? source.match(/evaluate_stage[123]/g) : []);
  const noModel = "evaluator.use_llm_feedback: has no effect, since no model scores a candidate";
  return {
    // A single word names one of OpenEvolve's own templates.
    description: /^\w+$/.test(prompt.system_message ?? "") ? undefined : prompt.system_message,
    // Their limit is for each stage, and ours is for the launch.
    timeoutSeconds: (evaluator.timeout ?? 300) * Math.max(1, stages.size),
    flags: [
      ...(evaluator.cascade_evaluation ? [`--cascade=${thresholds.join(",")}`] : []),
      ...(evaluator.enable_artifacts ? [] : ["--no-artifacts"]),
    ],
    notices:
      configPath && evaluator.use_llm_feedback ? [`${displayPath(configPath)}: ${noModel}`] : [],
  };
}
