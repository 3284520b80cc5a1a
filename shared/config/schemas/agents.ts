/** Coders and reviewers, as a run file names them. */
import type { z } from "zod";
import { mapping } from "./explain.ts";
import {
  choice,
  count,
  countUpTo,
  list,
  name,
  optional,
  path,
  section,
  shorthand,
  text,
  tokens,
  usd,
  word,
} from "./fields.ts";

export const sampling = {
  max_output_tokens: optional(count).describe(
    "The longest reply, reasoning included. By default it follows the model and the budget.",
  ),
  context_tokens: optional(count).describe(
    "The size of the model's context. By default, the price table's.",
  ),
  effort: optional(choice(["none", "minimal", "low", "medium", "high", "xhigh", "max"])).describe(
    "How hard the model reasons. By default, as the vendor chooses.",
  ),
};

export const CoderEntry = mapping({
  id: name
    .default("coder-1")
    .describe("The coder's name. With a count, the name a becomes a-1, a-2 and so on."),
  model: optional(list(word)).describe(
    "The model, as provider/model. Given a list, Pawl chooses one for each iteration, and favours those that pay off.",
  ),
  stronger_model: optional(word).describe(
    "A model that the coder is given for one round when the run is stuck.",
  ),
  adapter: choice([
    "loop",
    "litellm_loop",
    "scripted",
    "claude-code",
    "codex",
    "pi",
    "command",
    "external",
    "cli_subprocess",
    "json_stream",
  ])
    .default("loop")
    .describe(
      "What does the work: the built-in loop, a script, a vendor's CLI, a command, or an agent that joins.",
    ),
  count: countUpTo(1_000).default(1).describe("How many coders to start with these settings."),
  ...sampling,
  budget_usd: optional(usd).describe("The most that each of these coders may spend, in dollars."),
  budget_tokens: optional(tokens).describe("The most tokens that each of these coders may use."),
  script: optional(path).describe(
    "For the scripted adapter: the JSON file that lists what it submits.",
  ),
  strategy: optional(list(text)).describe(
    "The approaches that the coder is told to try. In a verify run, its jobs: decompose, work or write (by default, all three).",
  ),
  command: optional(text).describe(
    "For the command adapter: the command to run, such as my-agent {prompt_file}.",
  ),
  sandbox: optional(choice(["none", "docker", "docker-cli"])).describe(
    "Chi's key. It has no effect: use --sandbox.",
  ),
  sandbox_image: optional(word).describe(
    "A Docker image for this coder, in place of the problem's.",
  ),
  sandbox_network: optional(word).describe("Chi's key. It has no effect."),
});
export type CoderEntry = z.infer<typeof CoderEntry>;

const Reviewer = mapping({
  model: optional(word).describe(
    "The reviewer's model, as provider/model. By default, that of the first coder whose calls are metered.",
  ),
  ...sampling,
  adapter: choice(["loop", "scripted"])
    .default("loop")
    .describe("A model in the built-in loop, or a script."),
  script: optional(path).describe(
    "For the scripted adapter: the JSON file that lists its reviews.",
  ),
});
export const ReviewerEntry = section(shorthand("model", Reviewer));
export type ReviewerEntry = z.infer<typeof ReviewerEntry>;
