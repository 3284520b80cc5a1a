/** Run files and problems, as users may write them. Those for `optimize` are supersets of Chi's. */
import { z } from "zod";
import { limits } from "../limits.ts";
import { Topic } from "../run/settings.ts";
import { mapping } from "./explain.ts";
import {
  choice,
  count,
  flag,
  list,
  number,
  optional,
  path,
  seconds,
  section,
  text,
  usd,
  word,
} from "./fields.ts";

const name = word.pipe(z.string().max(64));

const variable = word.refine((given) => /^[A-Za-z_]\w*$/.test(given), {
  error: "must be the name of an environment variable, such as MY_KEY, and not the secret itself.",
});

/** The run file goes into the ledger, so a secret belongs in the variable that `instead` names. */
function webUrl(example: string, instead: string): z.ZodType<string> {
  return word
    .refine(
      (url) => /^https?:$/.test(URL.parse(url)?.protocol ?? ""),
      `must be a URL such as ${example}.`,
    )
    .refine(
      (url) => !/^[^/]*\/\/[^/]*@|\?/.test(url),
      `would put a secret in the ledger, so may hold no user or query. Use ${instead}.`,
    );
}

/** A mapping, or just the value of its main key. */
function shorthand<T>(key: string, schema: z.ZodType<T>): z.ZodType<T> {
  return section(
    z.preprocess((value) => (typeof value === "string" ? { [key]: value } : value), schema),
  );
}

const Provider = mapping({
  api: optional(choice(["chat", "messages", "responses"])),
  base_url: optional(webUrl("http://127.0.0.1:8000/v1", "api_key_env")),
  max_concurrent: optional(count),
  api_key_env: optional(variable),
  output_limit_field: optional(choice(["max_tokens", "max_completion_tokens"])),
});

const tokens = number(z.int().nonnegative());

const catalogue = {
  providers: section(z.record(z.string(), Provider)),
  prices: section(
    z.record(
      z.string(),
      mapping({ input: usd, output: usd, cached_input: optional(usd), cache_write: optional(usd) }),
    ),
  ),
};

export const UserConfig = section(
  mapping({ ...catalogue, enabled: optional(list(word)), default_models: optional(list(word)) }),
);
export type UserConfig = z.infer<typeof UserConfig>;

const sampling = {
  max_output_tokens: count.default(8_192),
  context_tokens: optional(count),
  effort: optional(choice(["none", "minimal", "low", "medium", "high", "xhigh", "max"])),
};

export const CoderEntry = mapping({
  id: name.default("coder-1"),
  /** With several, the bandit chooses one for each iteration. */
  model: optional(list(word)),
  stronger_model: optional(word),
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
  ]).default("loop"),
  count: number(z.int().positive().max(1_000)).default(1),
  ...sampling,
  budget_usd: optional(usd),
  budget_tokens: optional(tokens),
  script: optional(path),
  strategy: optional(list(text)),
  command: optional(text),
  sandbox: optional(choice(["none", "docker", "docker-cli"])),
  sandbox_image: optional(word),
  sandbox_network: optional(word),
});

export type CoderEntry = z.infer<typeof CoderEntry>;

const anyNumber = number(z.number());

const Resources = mapping({
  gpu: optional(
    list(word.refine((model) => /[a-z\d]/i.test(model), "must be a model such as H100, or any.")),
  ),
  gpu_memory_gb: optional(count),
  gpu_count: optional(number(z.int().nonnegative().max(64))),
}).refine(
  ({ gpu, gpu_count, gpu_memory_gb }) =>
    !(gpu?.some((model) => /^none$/i.test(model)) && (gpu_count || gpu_memory_gb)),
  {
    error: 'has "gpu: none" and also asks something of a GPU. Keep one or the other.',
  },
);
export type Resources = z.infer<typeof Resources>;

/** What a problem runs on. A run file may say so too, since a peer's folder has no place for it. */
const machine = {
  resources: section(Resources),
  image: optional(word),
  limits: section(
    mapping({
      memory_mb: optional(
        number(
          z.int().refine((mb) => mb === 0 || mb >= 16, "must be at least 16, or 0 for no limit."),
        ),
      ),
      processes: optional(number(z.int().min(16))),
    }),
  ),
};

const policies = {
  max_iterations: optional(number(z.int().nonnegative())),
  iteration_timeout_seconds: seconds.default(1_800),
  heartbeat_seconds: seconds.default(3),
  lease_seconds: seconds.default(10),
  repeat_k: count.default(3),
  eval_recency_iters: count.default(10),
  max_kills: count.default(3),
  round_iterations: optional(count),
  max_rounds: optional(count),
};

const caps = {
  total_usd: usd.default(5),
  per_role_usd: section(z.record(z.string(), usd)),
  total_tokens: optional(tokens),
  per_role_tokens: section(z.record(z.string(), tokens)),
  wall_seconds: optional(seconds),
};

/** The keys that every kind of run has. */
const common = {
  run_name: optional(name),
  goal: optional(text.pipe(z.string().trim().max(limits.steeringChars))),
  ...catalogue,
  budgets: section(mapping(caps)),
  coders: optional(z.array(CoderEntry)),
  research: section(mapping({ sources: optional(list(word)), search_url: optional(word) })),
  notify: section(
    mapping({
      webhook: optional(webUrl("https://example.com/hook", "webhook_env")),
      webhook_env: optional(variable),
      command: optional(word),
      on: list(choice(["champion", "stall", "approval", "end"])).default(Topic.options),
      digest_seconds: seconds.default(60),
      digest_iterations: optional(count),
    }),
  ),
};

/** A run file's `kind` says which of the schemas below it has. */
export const runKind = choice(["optimize", "verify", "explore"]).default("optimize");

export const RunFile = mapping({
  kind: runKind,
  problem: path,
  learn_from: optional(list(path)),
  ...machine,
  /** For an OpenEvolve or ShinkaEvolve folder. */
  peer: section(mapping({ config: optional(path), metric: optional(word) })),
  ...common,
  policies: section(
    mapping({
      ...policies,
      max_tool_calls: count.default(30),
      compare_by: choice(["syntax", "bytes"]).default("syntax"),
      patience: optional(count),
      on_stuck: choice(["stop", "pause"]).default("stop"),
      target_score: optional(anyNumber),
    }),
  ),
  search: shorthand(
    "policy",
    mapping({
      policy: choice(["islands", "greedy", "independent"]).default("islands"),
      islands: number(z.int().positive().max(64)).default(3),
      seed: number(z.int32()).default(0),
    }),
  ),
  director: shorthand("model", mapping({ model: optional(word), ...sampling })),
});
export type RunFile = z.infer<typeof RunFile>;

export const ReviewerEntry = shorthand(
  "model",
  mapping({
    model: optional(word),
    ...sampling,
    adapter: choice(["loop", "scripted"]).default("loop"),
    script: optional(path),
  }),
);

export type ReviewerEntry = z.infer<typeof ReviewerEntry>;

export const VerifyFile = mapping({
  kind: runKind,
  source: list(path).pipe(z.array(z.string()).min(1).max(20)),
  only: optional(list(word)),
  claims: optional(path),
  checks: optional(path),
  approve_claims: flag.default(false),
  timeout_seconds: seconds.default(120),
  image: machine.image,
  limits: machine.limits,
  reviewers: section(mapping({ refuter: ReviewerEntry, judge: ReviewerEntry })),
  ...common,
  policies: section(
    mapping({
      ...policies,
      max_tool_calls: count.default(80),
      patience: count.default(8),
      on_stuck: choice(["stop", "pause"]).default("pause"),
      max_trials: optional(count),
      packet_size: optional(number(z.int().positive().max(32))),
    }),
  ),
});
export type VerifyFile = z.infer<typeof VerifyFile>;

const score = number(z.number().min(0).max(5));
const upTo = (most: number): z.ZodType<number> => number(z.int().positive().max(most));

export const ExploreFile = mapping({
  kind: runKind,
  question: word.pipe(z.string().max(2_000)),
  project: optional(name),
  notes: path,
  source_node: word,
  scope: list(word).default(["."]),
  repository: optional(
    shorthand(
      "path",
      mapping({ path, commit: word.default("HEAD"), scope: list(word).default(["."]) }),
    ),
  ),
  permit: list(choice(["private", "secrets"])).default([]),
  planner: choice(["fixed-v1", "serial"]).default("fixed-v1"),
  branches: list(name).pipe(z.array(z.string()).min(1).max(20)).default(["a", "b", "c"]),
  sibling_memory: flag.default(true),
  thresholds: section(
    mapping({
      evidence_quality: score.default(4),
      architecture_fit: score.default(4),
      testability: score.default(3),
      trimmed_mean: score.default(3.5),
      disagreement: score.default(2),
    }),
  ),
  promote: section(
    mapping({ folder: word.default("design"), index: optional(word), copy: flag.default(false) }),
  ),
  timeout_seconds: seconds.default(120),
  image: machine.image,
  limits: machine.limits,
  reviewers: section(
    mapping({
      all: ReviewerEntry,
      evidence: ReviewerEntry,
      architecture: ReviewerEntry,
      novelty: ReviewerEntry,
      feasibility: ReviewerEntry,
      adversarial: ReviewerEntry,
    }),
  ),
  ...common,
  budgets: section(
    mapping({
      ...caps,
      max_candidates: upTo(200).default(5),
      max_active_branches: upTo(200).default(3),
      max_depth: upTo(200).default(4),
    }),
  ),
  policies: section(mapping({ ...policies, max_tool_calls: count.default(40) })),
});
export type ExploreFile = z.infer<typeof ExploreFile>;

/** What the engine reads of a run file, whatever its kind. */
export type Common = Pick<RunFile, "kind" | keyof typeof common> &
  Partial<Pick<RunFile, "search" | "director">> & {
    policies: ExploreFile["policies"] & Partial<RunFile["policies"] & VerifyFile["policies"]>;
  };

const seed = word.refine((digits) => /^-?\d+$/.test(digits), { error: "must be a whole number." });

const percent = number(z.number().nonnegative());
const preparation = { setup: optional(word), build: optional(word) };

const Bounds = mapping({
  min: optional(anyNumber),
  max: optional(anyNumber),
  max_increase_pct: optional(percent),
  max_decrease_pct: optional(percent),
});

/** Chi's keys for leaderboards, and ours beside them. */
const remote = {
  leaderboard: optional(text),
  eval_backend: optional(text),
  benchmark_cmd: optional(text),
  submit_cmd: optional(text),
  confirm_cmd: optional(text),
  remote_timeout_seconds: seconds.default(1_800),
  ration_per_window: count.default(1),
  ration_window_seconds: number(z.number().positive()).default(1_800),
  authority_noise_pct: percent.default(1),
  auto_submit: optional(flag),
  current_best: optional(anyNumber),
};
export const unusedProblemKeys = ["eval_backend", "dir", "eval_sandbox"];

export const ProblemFile = mapping({
  name: optional(word),
  description: optional(text),
  repository: optional(
    z.preprocess(
      (value) => (typeof value === "string" ? { path: value } : value),
      mapping({ path: path.default("."), commit: optional(word) }),
    ),
  ),
  candidate: optional(list(word)),
  visible: optional(list(word)),
  hidden: optional(list(word)),
  protected: optional(list(word)),
  include: optional(list(word)),
  data: optional(list(word)),
  entrypoints: section(
    mapping({
      ...preparation,
      correctness: optional(word),
      benchmark: optional(word),
      profile: optional(word),
    }),
  ),
  stages: optional(
    z.array(mapping({ name: optional(name), command: word, threshold: optional(anyNumber) })),
  ),
  sealed: optional(mapping({ ...preparation, generate: optional(word), solve: word, judge: word })),
  score: section(
    mapping({
      metric: word.default("runtime_ms"),
      direction: optional(choice(["minimize", "maximize"])),
      source: choice(["judge", "clock"]).default("judge"),
      unit: optional(word),
      timed: optional(flag),
      cores: optional(count),
      min_gain_pct: optional(percent),
      constraints: section(z.record(z.string(), Bounds)),
      repeats: optional(count),
    }),
  ),
  promote_margin_pct: optional(anyNumber),
  correctness: section(mapping({ seeds: optional(list(seed)), tolerance: optional(anyNumber) })),
  feedback: choice(["output", "verdict"]).default("output"),
  timeout_seconds: seconds.default(60),
  setup_timeout_seconds: seconds.default(1_800),
  ...machine,
  dockerfile: optional(word),
  strategies: optional(list(text)),
  eval_sandbox: optional(choice(["none", "docker"])),
  eval_sandbox_image: optional(word),
  dir: optional(text),
  ...remote,
});
export type ProblemFile = z.infer<typeof ProblemFile>;
