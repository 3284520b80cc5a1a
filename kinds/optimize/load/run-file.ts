/** Loads and checks an `optimize` run file, with its problem and scripts. Nothing is started or spent. */

import { dirname, parse, resolve } from "node:path";
import { displayPath } from "../../../shared/base/user-files.ts";
import { meteredModel } from "../../../shared/config/agents.ts";
import { keyPlaces, readCoders } from "../../../shared/config/coders.ts";
import type { LoadedRun } from "../../../shared/config/loaded-run.ts";
import type { Catalogue } from "../../../shared/config/models.ts";
import { readReviewer } from "../../../shared/config/reviewers.ts";
import { ReviewerEntry } from "../../../shared/config/schemas/agents.ts";
import { readSettings } from "../../../shared/config/settings.ts";
import { locate, Source } from "../../../shared/config/source.ts";
import { ownModel, type Settings } from "../../../shared/events/settings.ts";
import { isSealed, type Problem as OptimizeProblem, PROBLEM_FILE } from "../schemas/problem.ts";
import { REFUTER } from "../schemas/refuter.ts";
import { readPeerOptions } from "./peer-options.ts";
import { PEER_LAYOUTS } from "./peers/peers.ts";
import { isManifest, isProblem, loadProblem } from "./problem.ts";
import { ProblemFile } from "./problem-folder/schema.ts";
import { RunFile } from "./schema.ts";

const ROLES = ["coder", "director", REFUTER];
const LEAST_ROUND_ITERATIONS = 6;

export function loadRunFile(
  path: string,
  source = new Source(resolve(path)),
  { hasNoCoders }: { hasNoCoders?: boolean } = {},
): LoadedRun<OptimizeProblem> {
  const file = source.parse(RunFile, (key) =>
    Object.hasOwn(ProblemFile.shape, key)
      ? ` It belongs at the top of ${PROBLEM_FILE}.`
      : key === "source"
        ? ' It needs "kind: verify" beside it.'
        : undefined,
  );
  const problemDir = problemFolder(source, locate(source, ["problem"], file.problem));
  const peer = readPeerOptions(source, file, problemDir);
  const { candidate, strategies, ...loaded } = loadProblem(problemDir, peer, file);
  const staff = readCoders(source, file, { candidate, hasNoCoders });
  const { catalogue, entries, blobs } = staff;
  const coders = staff.coders.map((coder) =>
    strategies.length > 0 ? { ...coder, strategies } : coder,
  );
  const settings = {
    ...readSettings(
      source,
      file,
      coders,
      ROLES,
      Math.max(LEAST_ROUND_ITERATIONS, 2 * coders.length),
    ),
    search: {
      policy: file.search.policy,
      islandCount: file.search.islands,
      seed: file.search.seed,
    },
    director: readDirector(source, catalogue, file),
    reviewers: readRefuter(source, file, loaded.problem, staff),
  };
  const { refuter } = file.reviewers;
  const director = { model: file.director.model, key: ["director", "model"] };
  return {
    name: file.run_name ?? parse(path).name,
    kind: "optimize",
    problem: loaded.problem,
    problemDir,
    settings,
    blobs: [...loaded.blobs, ...blobs],
    notices: [...source.notices, ...loaded.notices],
    places: {
      ...loaded.places,
      ...(file.setup && { setup: source.where(["setup"]) }),
      ...keyPlaces(source, file, entries, [
        director,
        { model: refuter ? refuter.model : undefined, key: ["reviewers", REFUTER] },
      ]),
    },
    learnFrom: (file.learn_from ?? []).map((run, index) => ({
      where: source.where(["learn_from", index]),
      run,
      besideFile: resolve(source.folder, run),
    })),
  };
}

/** A run whose coders have no metered model has no refuter, unless it names one. */
function readRefuter(
  source: Source,
  { reviewers: { refuter } }: RunFile,
  problem: OptimizeProblem,
  staff: ReturnType<typeof readCoders>,
): Settings["reviewers"] {
  const isOfUse = problem.trees.comparer !== undefined && !isSealed(problem);
  if (refuter && !isOfUse)
    source.notice(
      ["reviewers", REFUTER],
      'has no effect, since the problem is sealed or has "compare" off',
    );
  const hasModel = staff.coders.map(ownModel).some((model) => model && !model.isSubscription);
  if (!isOfUse || refuter === false || (!refuter && !hasModel)) return undefined;
  return { [REFUTER]: readReviewer(source, REFUTER, refuter ?? ReviewerEntry.parse({}), staff) };
}

function readDirector(
  source: Source,
  catalogue: Catalogue,
  { director, research }: RunFile,
): Settings["director"] {
  if (director.model !== undefined)
    return meteredModel(source, catalogue, director.model, director, ["director", "model"]);
  if (research.search_url || research.sources?.length)
    source.notice(["research"], "has no effect without director.model, which does the reading");
  return undefined;
}

/** A problem by itself, as a run with no coders. */
export function loadProblemAlone(path: string): LoadedRun {
  const problemDir = resolve(isManifest(path) ? dirname(path) : path);
  const loaded = loadProblem(problemDir);
  const file = RunFile.parse({ problem: problemDir, budgets: { total_usd: 0 } });
  const settings = readSettings(
    new Source(problemDir, ""),
    file,
    [],
    ROLES,
    LEAST_ROUND_ITERATIONS,
  );
  return {
    ...loaded,
    name: loaded.problem.name,
    kind: "optimize",
    problemDir,
    settings,
  };
}

function problemFolder(source: Source, found: string): string {
  const folder = isManifest(found) ? dirname(found) : found;
  if (isProblem(folder)) return folder;
  throw source.fault(
    ["problem"],
    `${displayPath(folder)} must be a folder with a ${PROBLEM_FILE} or a task.yml, or with one of these: ${PEER_LAYOUTS}.`,
  );
}
