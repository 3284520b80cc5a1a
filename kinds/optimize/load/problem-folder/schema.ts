/** `problem.yaml`, as users may write it. It is a superset of Chi's. */
import { z } from "zod";
import { mapping } from "../../../../shared/config/schemas/explain.ts";
import {
  anyNumber,
  choice,
  count,
  flag,
  list,
  name,
  number,
  optional,
  path,
  seconds,
  section,
  shorthand,
  text,
  word,
} from "../../../../shared/config/schemas/fields.ts";
import { machine } from "../../../../shared/config/schemas/machine.ts";

const seed = word.refine((digits) => /^-?\d+$/.test(digits), { error: "must be a whole number." });
const percent = number(z.number().nonnegative());
const UNUSED = "Chi's key. It has no effect.";

const Repository = mapping({
  path: path.default(".").describe("Its folder."),
  commit: optional(word).describe("Without one, uncommitted changes are included."),
});

const preparation = {
  setup: optional(word).describe("Runs once, on the baseline, with a network."),
  build: optional(word).describe("Runs once for each candidate."),
};

const Entrypoints = mapping({
  ...preparation,
  correctness: optional(word).describe("The check. Exit 0 means correct."),
  benchmark: optional(word).describe('Prints the score on its last line, as {"score": 1.5}.'),
  profile: optional(word).describe(
    "Runs on each champion. The start of what it prints goes to coders.",
  ),
});

const Stage = mapping({
  name: optional(name).describe("Shown when it fails."),
  command: word.describe("It must exit 0."),
  threshold: optional(anyNumber).describe("The score that it must print, or a better one."),
});

const Sealed = mapping({
  ...preparation,
  generate: optional(word).describe("Writes {input}, from a fresh secret {seed}."),
  solve: word.describe("Runs the candidate on {input}, to write {output}."),
  judge: word.describe("Reads both. Exit 0 means correct, and its last line has the score."),
});

const Bounds = mapping({
  min: optional(anyNumber).describe("The least that it may be."),
  max: optional(anyNumber).describe("The most that it may be."),
  max_increase_pct: optional(percent).describe("How far it may rise above the baseline's."),
  max_decrease_pct: optional(percent).describe("How far it may fall below the baseline's."),
});

const Score = mapping({
  metric: word.default("runtime_ms").describe("The score's name."),
  direction: optional(choice(["minimize", "maximize"])).describe(
    "Which way is better. It may be left out for a duration.",
  ),
  source: choice(["judge", "clock"])
    .default("judge")
    .describe("With clock, the whole solve or benchmark process is timed from outside."),
  unit: optional(word).describe(
    "ns, us, ms or s make the score a duration. By default, from the metric's name.",
  ),
  timed: optional(flag).describe(
    "Whether launches need cores of their own. By default, for durations and rates.",
  ),
  cores: optional(count).describe("How many. By default, half of the machine's."),
  min_gain_pct: optional(percent).describe(
    "A noisy gain must be proved larger than this. By default 1 if timed, else 0.",
  ),
  constraints: section(z.record(z.string(), Bounds)).describe(
    "Limits on other numbers in the score's line, by name.",
  ),
  repeats: optional(count).describe(UNUSED),
});

const Correctness = mapping({
  seeds: optional(list(seed)).describe(
    "Each is a {seed} for the check, held out from coders. An empty list skips the check.",
  ),
  tolerance: optional(anyNumber).describe(UNUSED),
});

/** Chi's keys for leaderboards, and ours beside them. */
const remote = {
  leaderboard: optional(text).describe("The authority's name."),
  eval_backend: optional(text).describe(UNUSED),
  benchmark_cmd: optional(text).describe(
    "A remote proxy, in place of entrypoints.benchmark. It is not rationed.",
  ),
  submit_cmd: optional(text).describe(
    "An authority whose every call is irreversible, and so needs an approval.",
  ),
  confirm_cmd: optional(text).describe("An authority that can be asked freely, within its ration."),
  remote_timeout_seconds: seconds.default(1_800).describe("For each remote call."),
  ration_per_window: count.default(1).describe("Calls to the authority in each window."),
  ration_window_seconds: number(z.number().positive())
    .default(1_800)
    .describe("The length of that window."),
  authority_noise_pct: percent
    .default(1)
    .describe("The standard deviation of one of the authority's scores."),
  auto_submit: optional(flag).describe(
    "Chi's key. It is not obeyed: every submission waits for an approval.",
  ),
  current_best: optional(anyNumber).describe("The authority's score to beat."),
};

export const unusedProblemKeys = ["eval_backend", "dir", "eval_sandbox"];

export const ProblemFile = mapping({
  name: optional(word).describe("Shown to coders. By default, the folder's name."),
  description: optional(text).describe("What the code must do. Coders read this."),
  repository: optional(shorthand("path", Repository)).describe(
    "A git repository that holds the code. Coders see all but its hidden files.",
  ),
  candidate: optional(list(word)).describe("What coders may change: files, folders and globs."),
  visible: optional(list(word)).describe("What else coders may read. All the rest is hidden."),
  hidden: optional(list(word)).describe("What coders may not see, in a repository."),
  protected: optional(list(word)).describe("What coders may read and not change, in a repository."),
  include: optional(list(word)).describe("Ignored or secret files to take in all the same."),
  data: optional(list(word)).describe("Large files or folders, mounted read-only and not frozen."),
  entrypoints: section(Entrypoints).describe(
    "The shared-process form: your scripts load the candidate.",
  ),
  stages: optional(z.array(Stage)).describe("Cheap tests that come before the benchmark."),
  sealed: optional(Sealed).describe(
    "The sealed form: candidate code never shares a sandbox with what scores it.",
  ),
  score: section(Score).describe("What is measured, and which way is better."),
  promote_margin_pct: optional(anyNumber).describe("Chi's name for score.min_gain_pct."),
  correctness: section(Correctness).describe("How the check is run."),
  feedback: choice(["output", "verdict"])
    .default("output")
    .describe("verdict withholds every launch's output from coders."),
  timeout_seconds: seconds.default(60).describe("For each launch."),
  setup_timeout_seconds: seconds.default(1_800).describe("For the set-up."),
  ...machine,
  dockerfile: optional(word).describe("In place of image: a path among the problem's files."),
  install: optional(flag).describe(
    "Whether Docker installs the project's declared dependencies. By default, for a repository that names no image.",
  ),
  strategies: optional(list(text)).describe(
    "The approaches that the bandit hands out, in place of the coders' own.",
  ),
  eval_sandbox: optional(choice(["none", "docker"])).describe(UNUSED),
  eval_sandbox_image: optional(word).describe("Chi's name for image."),
  dir: optional(text).describe(UNUSED),
  ...remote,
});
export type ProblemFile = z.infer<typeof ProblemFile>;
