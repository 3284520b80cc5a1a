/** Loads and checks a run file, with its problem and scripts. Nothing is started or spent. */
import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, parse, resolve } from "node:path";
import { PROBLEM_FILE } from "../kinds/optimize/problem.ts";
import { toNanoUsd } from "../money.ts";
import type { Coder, Settings } from "../run/settings.ts";
import { didYouMean } from "../text.ts";
import { isProblem, type LoadedProblem, loadProblem } from "./problem.ts";
import { ProblemFile, RunFile } from "./schemas.ts";
import { loadScript } from "./script.ts";
import { displayPath, type Key, Source } from "./source.ts";

export interface LoadedRun extends Omit<LoadedProblem, "candidate" | "strategies"> {
  name: string;
  kind: RunFile["kind"];
  problemDir: string;
  settings: Settings;
}

type Entry = RunFile["coders"][number];

export function loadRunFile(path: string): LoadedRun {
  const source = new Source(resolve(path));
  const file = source.parse(RunFile, (key) =>
    Object.hasOwn(ProblemFile.shape, key)
      ? ` It belongs at the top of ${PROBLEM_FILE}.`
      : undefined,
  );
  source.noticeUnused(["policies"], ["repeat_k", "eval_recency_iters"]);
  const locate = (key: Key, target: string): string => find(source, key, dirname(path), target);

  const problemDir = problemFolder(source, locate(["problem"], file.problem));
  const { candidate, strategies, ...loaded } = loadProblem(problemDir, file.peer);
  const blobs = [...loaded.blobs];
  const agentOf = (entry: Entry, key: Key): Coder["agent"] => {
    if (entry.adapter !== "scripted") return modelAgent(source, file, entry, key);
    if (!entry.script)
      throw source.fault([...key, "script"], "missing. Name a JSON array of candidates.");
    const script = loadScript(locate([...key, "script"], entry.script), candidate);
    for (const blob of script.blobs) blobs.push(blob);
    return { adapter: "scripted", script: script.items };
  };

  const coders = new Map<string, Coder>();
  for (const [index, entry] of file.coders.entries()) {
    const key = ["coders", index];
    source.noticeUnused(key, ["command", "sandbox", "sandbox_network"]);
    const agent = agentOf(entry, key);
    for (let copy = 1; copy <= entry.count; copy++) {
      const id = entry.count > 1 ? `${entry.id}-${copy}` : entry.id;
      if (coders.has(id)) {
        throw source.fault([...key, "id"], `duplicate coder id "${id}". Give each coder its own.`);
      }
      const strategy = strategies[coders.size % strategies.length] ?? entry.strategy;
      coders.set(id, { id, agent, strategy, image: entry.sandbox_image });
    }
  }

  const settings = {
    coders: [...coders.values()],
    budgets: budgetsOf(source, file),
    policies: policiesOf(file),
  };
  const notices = [...source.notices, ...loaded.notices];
  const name = file.run_name ?? parse(path).name;
  const keys = Object.keys(file.providers).map((vendor) => [
    `key:${vendor}`,
    source.where(["providers", vendor, "api_key_env"]),
  ]);
  const places = { ...loaded.places, ...Object.fromEntries(keys) };
  return { ...loaded, places, name, kind: file.kind, problemDir, settings, blobs, notices };
}

/** A problem by itself, as a run with no coders. */
export function loadProblemAlone(path: string): LoadedRun {
  const problemDir = resolve(basename(path) === PROBLEM_FILE ? dirname(path) : path);
  const loaded = loadProblem(problemDir);
  const policies = policiesOf({ policies: RunFile.shape.policies.parse({}) });
  const settings = { coders: [], budgets: { totalNanoUsd: 0, roleNanoUsd: {} }, policies };
  return { ...loaded, name: loaded.problem.name, kind: "optimize", problemDir, settings };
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
  const folder = basename(found) === PROBLEM_FILE ? dirname(found) : found;
  if (isProblem(folder)) return folder;
  throw source.fault(
    ["problem"],
    `${displayPath(folder)} must be a folder with a ${PROBLEM_FILE}, or an OpenEvolve or ShinkaEvolve example.`,
  );
}

function modelAgent(source: Source, file: RunFile, entry: Entry, key: Key): Coder["agent"] {
  if (entry.adapter !== "loop" && entry.adapter !== "litellm_loop") {
    const fix = "Remove the key to use the built-in loop.";
    throw source.fault([...key, "adapter"], `this version cannot run vendor CLIs. ${fix}`);
  }
  if (entry.script) throw source.fault([...key, "script"], 'needs "adapter: scripted" beside it.');
  const at = [...key, "model"];
  const [, vendor, model] = /^([^/]+)\/(.+)$/.exec(entry.model ?? "") ?? [];
  if (!entry.model || !vendor || !model) {
    throw source.fault(at, "must be provider/model, such as local/coder.");
  }
  const provider = Object.hasOwn(file.providers, vendor) ? file.providers[vendor] : undefined;
  if (!provider) {
    const lines = `providers:\n  ${vendor}: { api: chat, base_url: "https://.../v1", api_key_env: MY_KEY }`;
    const fix = didYouMean(vendor, Object.keys(file.providers)) || ` Add:\n${lines}`;
    throw source.fault(at, `no provider is named "${vendor}".${fix}`);
  }
  if (provider.api !== "chat") {
    const fix = 'Use "chat", with the vendor\'s Chat Completions URL.';
    throw source.fault(["providers", vendor, "api"], `this version speaks one API. ${fix}`);
  }
  const { username, password } = new URL(provider.base_url);
  if (username || password) {
    const fix = "Pass the key with api_key_env.";
    throw source.fault(
      ["providers", vendor, "base_url"],
      `would put a secret in the ledger. ${fix}`,
    );
  }
  const price = file.prices[entry.model];
  if (!price) {
    const lines = `prices:\n  ${entry.model}: { input: 2, output: 10 }   # USD per million tokens; 0 is allowed`;
    throw source.fault(at, `has no price, so the budget could not be held. Add its own:\n${lines}`);
  }
  return {
    adapter: "loop",
    vendor,
    model,
    baseUrl: provider.base_url,
    keyVariable: provider.api_key_env,
    outputLimitField: provider.output_limit_field,
    maxOutputTokens: entry.max_output_tokens,
    price: {
      input: price.input,
      output: price.output,
      cachedInput: price.cached_input ?? price.input,
    },
  };
}

function budgetsOf(source: Source, { budgets }: RunFile): Settings["budgets"] {
  const roles = Object.entries(budgets.per_role_usd);
  for (const [role] of roles.filter(([name]) => name !== "coder")) {
    const key = ["budgets", "per_role_usd", role];
    // A cap that was meant for coders and does nothing would let them overspend.
    const guess = didYouMean(role, ["coder"]);
    if (guess) throw source.fault(key, `unknown role.${guess}`);
    source.notice(key, 'accepted, but has no effect yet: only the role "coder" spends');
  }
  return {
    totalNanoUsd: toNanoUsd(budgets.total_usd),
    roleNanoUsd: Object.fromEntries(roles.map(([role, usd]) => [role, toNanoUsd(usd)])),
    wallMs: budgets.wall_seconds && budgets.wall_seconds * 1000,
  };
}

function policiesOf({ policies }: Pick<RunFile, "policies">): Settings["policies"] {
  return {
    maxIterations: policies.max_iterations,
    maxToolCalls: policies.max_tool_calls,
    iterationMs: policies.iteration_timeout_seconds * 1000,
    // A lease must survive two lost heartbeats.
    heartbeatMs: Math.min(policies.heartbeat_seconds, policies.lease_seconds / 3) * 1000,
    leaseMs: policies.lease_seconds * 1000,
  };
}
