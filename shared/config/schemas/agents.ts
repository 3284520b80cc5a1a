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
    "For each call, reasoning included. By default it follows the model and the budget.",
  ),
  context_tokens: optional(count).describe(
    "The size of the model's context. By default, the price table's.",
  ),
  effort: optional(choice(["none", "minimal", "low", "medium", "high", "xhigh", "max"])).describe(
    "How hard the model reasons. By default, as the vendor chooses.",
  ),
};

export const CoderEntry = mapping({
  id: name.default("coder-1").describe("Its name. With a count, a becomes a-1, a-2 and so on."),
  model: optional(list(word)).describe(
    "As provider/model. With several, the bandit chooses one for each iteration.",
  ),
  stronger_model: optional(word).describe("The model for when the run is stuck."),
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
  count: countUpTo(1_000).default(1).describe("How many such coders there are."),
  ...sampling,
  budget_usd: optional(usd).describe("Each one's own cap, in dollars."),
  budget_tokens: optional(tokens).describe("Each one's own cap, in tokens."),
  script: optional(path).describe("For the scripted adapter: a JSON array of what it submits."),
  strategy: optional(list(text)).describe(
    "The approaches that it is given. In a verify run, its jobs: decompose, work or write.",
  ),
  command: optional(text).describe("For the command adapter, such as my-agent {prompt_file}."),
  sandbox: optional(choice(["none", "docker", "docker-cli"])).describe(
    "Chi's key. It has no effect: use --sandbox.",
  ),
  sandbox_image: optional(word).describe("Its own Docker image, in place of the problem's."),
  sandbox_network: optional(word).describe("Chi's key. It has no effect."),
});
export type CoderEntry = z.infer<typeof CoderEntry>;

const Reviewer = mapping({
  model: optional(word).describe("As provider/model. By default, the first metered coder's."),
  ...sampling,
  adapter: choice(["loop", "scripted"])
    .default("loop")
    .describe("A model in the built-in loop, or a script."),
  script: optional(path).describe("For the scripted adapter: a JSON array of its reviews."),
});
export const ReviewerEntry = section(shorthand("model", Reviewer));
export type ReviewerEntry = z.infer<typeof ReviewerEntry>;
