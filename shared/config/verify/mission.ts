/** Chandra's `mission.json`, as a run file. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { isRemote } from "../../acquire/locator.ts";
import { meteredModel } from "../agents.ts";
import { mapping } from "../explain.ts";
import { count, optional, seconds, section, word } from "../fields.ts";
import { mergeCatalogues } from "../models.ts";
import { VerifyFile } from "../schemas.ts";
import type { Source } from "../source.ts";
import { loadUserConfig } from "../user-config.ts";

const { budgets, providers, prices, research } = VerifyFile.shape;
const model = optional(word);

const Mission = mapping({
  paper: word,
  maxWorkers: count.refine((given) => given <= 1_000, "must be at most 1000.").default(4),
  maxWaves: count.default(100),
  packetSize: count.refine((given) => given <= 32, "must be at most 32.").default(4),
  digestThreshold: count.default(5),
  noProgressLimit: count.default(8),
  maxWallSeconds: optional(seconds),
  models: section(
    mapping({ worker: model, refuter: model, judge: model, observer: model, jobs: model }),
  ),
  /** Chandra has no place for these. */
  ...{ budgets, providers, prices, research },
});

const DEFAULT_MODEL = "anthropic/claude-sonnet-5-5";
const NEVER_SECONDS = 2_000_000;

export function readMission(source: Source): VerifyFile {
  const mission = source.parse(Mission, () => undefined);
  const { paper, models, budgets: given } = mission;
  const user = loadUserConfig();
  const catalogue = mergeCatalogues(user, mission);
  const modelFor = (role: keyof typeof models): string => {
    const typed = models[role] ?? models.worker ?? user.default_models?.[0] ?? DEFAULT_MODEL;
    const name = typed.includes("/") ? typed : `anthropic/${typed}`;
    meteredModel(source, catalogue, name, { max_output_tokens: 1 }, ["models", role]);
    return name;
  };
  if (models.observer)
    source.notice(["models", "observer"], "has no effect: the notes are written by code");
  if (source.peek("budgets") === undefined)
    source.notice(
      [],
      `a mission has no cap in dollars, so it gets $${given.total_usd}. Add "budgets": {"total_usd": N} for another`,
    );
  const mirror = join(source.folder, "ref-paper", `arxiv-${paper}`);
  return VerifyFile.parse({
    kind: "verify",
    source: isRemote(paper) && existsSync(mirror) ? mirror : paper,
    coders: [
      { id: "worker", model: modelFor("worker"), count: mission.maxWorkers, strategy: "work" },
      { id: "jobs", model: modelFor("jobs"), strategy: ["decompose", "write"] },
    ],
    reviewers: { refuter: modelFor("refuter"), judge: modelFor("judge") },
    budgets: { ...given, wall_seconds: mission.maxWallSeconds ?? given.wall_seconds },
    policies: {
      round_iterations: mission.maxWorkers,
      max_rounds: mission.maxWaves,
      packet_size: mission.packetSize,
      patience: mission.noProgressLimit,
    },
    notify: { digest_iterations: mission.digestThreshold, digest_seconds: NEVER_SECONDS },
    ...{ providers: mission.providers, prices: mission.prices, research: mission.research },
  });
}
