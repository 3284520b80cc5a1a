/** Loads and checks a run file, with its problem and scripts. Nothing is started or spent. */

import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, parse, resolve } from "node:path";
import { PROBLEM_FILE } from "../kinds/optimize/problem.ts";
import { toNanoUsd } from "../money.ts";
import type { Cap, Coder, Settings } from "../run/settings.ts";
import { didYouMean } from "../text.ts";
import { agentOf } from "./agents.ts";
import { type Catalogue, mergeCatalogues } from "./models.ts";
import { directorOf, notifyOf, researchOf } from "./oversight.ts";
import { isManifest, isProblem, type LoadedProblem, loadProblem } from "./problem.ts";
import { CoderEntry, ProblemFile, RunFile } from "./schemas.ts";
import { loadScript } from "./script.ts";
import { displayPath, type Key, Source } from "./source.ts";
import { loadUserConfig } from "./user-config.ts";

export interface LoadedRun extends Omit<LoadedProblem, "candidate" | "strategies"> {
  name: string;
  kind: RunFile["kind"];
  problemDir: string;
  settings: Settings;
  /** Each earlier run as it was named, and the place that the name would be beside the run file. */
  learnFrom: { where: string; run: string; besideFile: string }[];
}

const ROLES = ["coder", "director"];
const LEAST_ROUND_ITERATIONS = 6;

export function loadRunFile(path: string): LoadedRun {
  const source = new Source(resolve(path));
  const file = source.parse(RunFile, (key) =>
    Object.hasOwn(ProblemFile.shape, key)
      ? ` It belongs at the top of ${PROBLEM_FILE}.`
      : undefined,
  );
  const locate = (key: Key, target: string): string => find(source, key, dirname(path), target);

  const user = loadUserConfig();
  const catalogue = mergeCatalogues(user, file);
  const defaults = user.default_models?.map((model, index) =>
    CoderEntry.parse({ id: `coder-${index + 1}`, model }),
  );
  const entries = file.coders?.length ? file.coders : defaults;
  if (!entries?.length)
    throw source.fault(
      ["coders"],
      'missing. Add one, or choose defaults with "pawl models --pick".',
    );

  const problemDir = problemFolder(source, locate(["problem"], file.problem));
  const { candidate, strategies, ...loaded } = loadProblem(problemDir, file.peer, file);
  const blobs = [...loaded.blobs];
  const agentFor = (entry: CoderEntry, key: Key): ReturnType<typeof agentOf> => {
    if (entry.adapter !== "scripted") return agentOf(source, catalogue, entry, key);
    if (!entry.script)
      throw source.fault([...key, "script"], "missing. Name a JSON array of candidates.");
    const script = loadScript(locate([...key, "script"], entry.script), candidate);
    for (const blob of script.blobs) blobs.push(blob);
    return { agent: { adapter: "scripted", script: script.items }, otherModels: [] };
  };

  const coders = new Map<string, Coder>();
  for (const [index, entry] of entries.entries()) {
    const key = ["coders", index];
    source.noticeUnused(key, ["sandbox", "sandbox_network"]);
    const staffing = agentFor(entry, key);
    for (let copy = 1; copy <= entry.count; copy++) {
      const id = entry.count > 1 ? `${entry.id}-${copy}` : entry.id;
      if (coders.has(id)) {
        throw source.fault([...key, "id"], `duplicate coder id "${id}". Give each coder its own.`);
      }
      coders.set(id, {
        id,
        ...staffing,
        strategies: strategies.length > 0 ? strategies : (entry.strategy ?? []),
        cap: capOf(entry.budget_usd, entry.budget_tokens),
        image: entry.sandbox_image,
      });
    }
  }

  const settings = settingsOf(source, catalogue, file, [...coders.values()]);
  const notices = [...source.notices, ...loaded.notices];
  const name = file.run_name ?? parse(path).name;
  const places = { ...loaded.places, ...keyPlaces(source, file, entries) };
  const learnFrom = (file.learn_from ?? []).map((run, index) => ({
    where: source.where(["learn_from", index]),
    run,
    besideFile: resolve(source.folder, run),
  }));
  return {
    ...loaded,
    places,
    name,
    kind: file.kind,
    problemDir,
    settings,
    learnFrom,
    blobs,
    notices,
  };
}

/** A problem by itself, as a run with no coders. */
export function loadProblemAlone(path: string): LoadedRun {
  const problemDir = resolve(isManifest(path) ? dirname(path) : path);
  const loaded = loadProblem(problemDir);
  const file = RunFile.parse({ problem: problemDir, budgets: { total_usd: 0 } });
  const settings = settingsOf(new Source(problemDir, ""), file, file, []);
  return {
    ...loaded,
    name: loaded.problem.name,
    kind: "optimize",
    problemDir,
    settings,
    learnFrom: [],
  };
}

function settingsOf(
  source: Source,
  catalogue: Catalogue,
  file: RunFile,
  coders: Coder[],
): Settings {
  const { policy, islands: islandCount, seed } = file.search;
  return {
    goal: file.goal || undefined,
    coders,
    budgets: budgetsOf(source, file),
    policies: policiesOf(file, coders.length),
    search: { policy, islandCount, seed },
    director: directorOf(source, catalogue, file),
    research: researchOf(source, file),
    notify: notifyOf(source, file),
  };
}

/** Where the user would look to learn why each vendor's key is wanted. */
function keyPlaces(source: Source, file: RunFile, entries: CoderEntry[]): Record<string, string> {
  const named = entries.flatMap(({ model = [], stronger_model: stronger }, index) => [
    { model: stronger, key: ["coders", index, "stronger_model"] },
    ...model.map((each) => ({ model: each, key: ["coders", index, "model"] })),
  ]);
  const all = [{ model: file.director.model, key: ["director", "model"] }, ...named];
  return Object.fromEntries(
    all.flatMap(({ model, key }) => {
      const [vendor] = model?.split("/") ?? [];
      if (!vendor) return [];
      const isOwn = file.providers[vendor]?.api_key_env;
      return [[`key:${vendor}`, source.where(isOwn ? ["providers", vendor, "api_key_env"] : key)]];
    }),
  );
}

/** Paths are relative to the run file, or else to the working directory. */
function find(source: Source, key: Key, base: string, target: string): string {
  const places = [...new Set([resolve(base, target), resolve(target)])];
  const found = places.find((place) => existsSync(place));
  if (found) return found;
  const neighbours = places
    .map((place) => dirname(place))
    .filter((folder) => existsSync(folder) && statSync(folder).isDirectory())
    .flatMap((folder) => readdirSync(folder));
  const fix = target.includes("\\")
    ? " Use forward slashes."
    : didYouMean(basename(target), neighbours);
  throw source.fault(key, `found nothing at ${places.map(displayPath).join(" or ")}.${fix}`);
}

function problemFolder(source: Source, found: string): string {
  const folder = isManifest(found) ? dirname(found) : found;
  if (isProblem(folder)) return folder;
  throw source.fault(
    ["problem"],
    `${displayPath(folder)} must be a folder with a ${PROBLEM_FILE} or a task.yml, or an OpenEvolve or ShinkaEvolve example.`,
  );
}

function budgetsOf(source: Source, { budgets }: RunFile): Settings["budgets"] {
  for (const section of ["per_role_usd", "per_role_tokens"] as const) {
    for (const role of Object.keys(budgets[section]).filter((name) => !ROLES.includes(name))) {
      // A cap that was meant for coders and does nothing would let them overspend.
      const guess = didYouMean(role, ROLES);
      if (guess) throw source.fault(["budgets", section, role], `unknown role.${guess}`);
      source.notice(
        ["budgets", section, role],
        "accepted, but has no effect: the roles are coder and director",
      );
    }
  }
  return {
    run: { nanoUsd: toNanoUsd(budgets.total_usd), tokens: budgets.total_tokens },
    roles: Object.fromEntries(
      ROLES.map((role) => [role, capOf(budgets.per_role_usd[role], budgets.per_role_tokens[role])]),
    ),
    wallMs: budgets.wall_seconds && budgets.wall_seconds * 1000,
  };
}

function capOf(usd: number | undefined, tokens: number | undefined): Cap {
  return { nanoUsd: usd && toNanoUsd(usd), tokens };
}

function policiesOf({ policies }: RunFile, coderCount: number): Settings["policies"] {
  return {
    maxIterations: policies.max_iterations,
    maxToolCalls: policies.max_tool_calls,
    idleIterations: policies.eval_recency_iters,
    iterationMs: policies.iteration_timeout_seconds * 1000,
    // A lease must survive two lost heartbeats.
    heartbeatMs: Math.min(policies.heartbeat_seconds, policies.lease_seconds / 3) * 1000,
    leaseMs: policies.lease_seconds * 1000,
    repeatCount: policies.repeat_k,
    maxKills: policies.max_kills,
    compareBy: policies.compare_by,
    roundIterations: policies.round_iterations ?? Math.max(LEAST_ROUND_ITERATIONS, 2 * coderCount),
    patience: policies.patience,
    onStuck: policies.on_stuck,
    targetScore: policies.target_score,
  };
}
