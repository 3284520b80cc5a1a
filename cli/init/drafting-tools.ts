/** What the model that drafts an evaluator may do: read the project's files, and run its code in a sandbox. */
import { z } from "zod";
import { launch } from "../../kinds/optimize/steps/trial.ts";
import { type Toolbox, tool, toolbox } from "../../services/worker/main.ts";
import { failureExcerpt } from "../../shared/base/failure-excerpt.ts";
import { confine } from "../../shared/base/files.ts";
import { fenced, keepStart } from "../../shared/base/text.ts";
import { type BuiltProject, buildProject } from "./built-project.ts";
import type { Survey } from "./entrypoints.ts";
import type { Flags } from "./flags.ts";
import type { Project } from "./project/project.ts";

const limits = { fileChars: 20_000, outputChars: 4_000, timeoutMs: 120_000 };

export function draftingTools(project: Project, found: Survey, flags: Flags): Toolbox {
  let built: Promise<BuiltProject> | undefined;
  const readFile = tool(
    "read_file",
    "Read one of the project's files.",
    { path: z.string().describe("Relative to the project's root") },
    async (_: undefined, input) => {
      const path = confine(input.path) ?? "";
      return project.paths.includes(path) && project.isShareable(path)
        ? fenced(keepStart(project.read(path), limits.fileChars))
        : "Error: the project has no such file.";
    },
  );
  const runCommand = tool(
    "run_command",
    "Run a shell command in a fresh copy of the project, which is set up and built. There is no network, and no file is kept for the next command.",
    { command: z.string().regex(/^[^\0]*$/) },
    async (_: undefined, { command }) => {
      built ??= buildProject(project, found, flags);
      const { trial, baseline } = await built;
      const { ending, stdout, stderr, durationMs } = await launch(trial, [], {
        argv: ["sh", "-c", command],
        contender: baseline,
        seesHidden: false,
        timeoutMs: limits.timeoutMs,
      });
      const how = ending.kind === "exited" ? `Exit code ${ending.code}` : "Ended by a limit";
      const output = [stdout, stderr]
        .filter(Boolean)
        .map((text) => fenced(failureExcerpt(text, limits.outputChars)));
      return [`${how}, after ${Math.round(durationMs)} ms.`, ...output].join("\n");
    },
  );
  return toolbox([readFile, runCommand], undefined);
}
