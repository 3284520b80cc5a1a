/** Chandra's `mission.json`, as a run file. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { z } from "zod";
import { meteredModel } from "../../../shared/config/agents.ts";
import { keyPlaces } from "../../../shared/config/coders.ts";
import { mergeCatalogues } from "../../../shared/config/models.ts";
import { mapping } from "../../../shared/config/schemas/explain.ts";
import { count, optional, seconds, section, word } from "../../../shared/config/schemas/fields.ts";
import type { Source } from "../../../shared/config/source.ts";
import { loadUserConfig } from "../../../shared/config/user-config.ts";
import { isRemote } from "../../../shared/sources/locator.ts";
import { VerifyFile } from "./schema.ts";

const { budgets, providers, prices, research } = VerifyFile.shape;
const model = optional(word);

/** JSON has `null` for a value that is not set. */
function countOr(otherwise: number, most = Number.MAX_SAFE_INTEGER): z.ZodType<number> {
  const bounded = count.refine((given) => given <= most, `must be at most ${most}.`);
  return optional(bounded).transform((given) => given ?? otherwise);
}

const Mission = mapping({
  paper: word,
  maxWorkers: countOr(4, 1_000),
  maxWaves: countOr(100),
  packetSize: countOr(4, 32),
  digestThreshold: countOr(5),
  noProgressLimit: countOr(8),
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
  const mission = source.parse(Mission);
  const { paper, models, budgets: given } = mission;
  const user = loadUserConfig();
  const catalogue = mergeCatalogues(user, mission);
  const modelFor = (role: keyof typeof models): string => {
    const typed = models[role] ?? models.worker ?? user.default_models?.[0] ?? DEFAULT_MODEL;
    const name = typed.includes("/") ? typed : `anthropic/${typed}`;
    meteredModel(source, catalogue, name, {}, ["models", role]);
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

/** A mission has no `coders` or `reviewers` to blame for a missing key. */
export function missionPlaces(source: Source, file: VerifyFile): Record<string, string> {
  const [worker, jobs] = (file.coders ?? []).map((coder) => coder.model?.[0]);
  const { refuter, judge } = file.reviewers;
  const named = Object.entries({ jobs, judge: judge.model, refuter: refuter.model, worker });
  return keyPlaces(
    source,
    file,
    [],
    named.map(([role, name]) => ({ model: name, key: ["models", role] })),
  );
}
