/** Loads and checks a problem: its `problem.yaml` and the files beside it. */
import { basename, join } from "node:path";
import { LimitError } from "../errors.ts";
import { confine, type Files, filterFiles, matcher, tally, toTree } from "../files.ts";
import { PROBLEM_FILE, type Problem } from "../kinds/optimize/schemas.ts";
import { limits } from "../limits.ts";
import { placeholdersIn } from "../template.ts";
import { didYouMean } from "../text.ts";
import { parseCommand } from "./command.ts";
import { readProblemFolder } from "./problem-folder.ts";
import { ProblemFile, RunFile, unusedProblemKeys } from "./schemas.ts";
import { Source } from "./source.ts";

export interface LoadedProblem {
  problem: Problem;
  /** The bytes behind the problem's trees. */
  blobs: Buffer[];
  candidate: Files;
  /** `file:line: key` for each entrypoint, to point at when it fails. */
  places: Record<string, string>;
  strategies: string[];
  notices: string[];
}

const DURATION = /(^|[_\s-])((run|wall|cpu)?time|latency|duration|elapsed|seconds|[mnuµ]s)$/i;

export function loadProblem(folder: string): LoadedProblem {
  const source = new Source(join(folder, PROBLEM_FILE));
  const file = source.parse(ProblemFile, (key) =>
    Object.hasOwn(RunFile.shape, key) ? " It belongs at the top of the run file." : undefined,
  );
  source.noticeUnused([], unusedProblemKeys);
  source.noticeUnused(["correctness"], ["tolerance"]);

  const files = readProblemFolder(folder);
  const patterns = checkPatterns(source, "candidate", file.candidate, files);
  const isCandidate = matcher(patterns);
  const isVisible = matcher(checkPatterns(source, "visible", file.visible ?? [], files));
  const candidate = filterFiles(
    files,
    (path, { mode }) => isCandidate(path) && path !== PROBLEM_FILE && mode !== "folder",
  );
  checkSize(source, candidate);
  const evaluator = filterFiles(files, (path) => !candidate.has(path));
  const visible = filterFiles(evaluator, (path) => isVisible(path) && path !== PROBLEM_FILE);
  const trees = {
    baseline: toTree(candidate),
    evaluator: toTree(evaluator),
    visible: toTree(visible),
  };

  const entrypoints = parseEntrypoints(source, file, patterns, candidate);
  const problem: Problem = {
    name: file.name ?? basename(folder),
    description: file.description?.trim() ?? "",
    candidate: patterns,
    trees: {
      baseline: trees.baseline.hash,
      evaluator: trees.evaluator.hash,
      visible: trees.visible.hash,
    },
    entrypoints,
    seeds: seedsOf(source, file, entrypoints.correctness),
    score: { ...file.score, direction: directionOf(source, file.score) },
    feedback: file.feedback,
    timeoutMs: Math.ceil(file.timeout_seconds * 1000),
    sandbox: {
      image: file.image ?? file.eval_sandbox_image,
      memoryMb: file.limits.memory_mb,
      processCount: file.limits.processes,
    },
  };
  const places = Object.keys(entrypoints).map((name) => [
    name,
    source.where(["entrypoints", name]),
  ]);
  return {
    problem,
    blobs: Object.values(trees).flatMap((tree) => tree.blobs),
    candidate,
    places: Object.fromEntries(places),
    strategies: file.strategies ?? [],
    notices: source.notices,
  };
}

function checkPatterns(source: Source, key: string, typed: string[], files: Files): string[] {
  if (key === "candidate" && typed.length === 0) throw source.fault([key], "must name a file.");
  return typed.map((written, index) => {
    const at = typed.length > 1 ? [key, index] : [key];
    const pattern = confine(written);
    if (pattern === undefined) {
      throw source.fault(at, `${written} leaves the problem. Name a path inside its folder.`);
    }
    if (pattern === PROBLEM_FILE) {
      throw source.fault(at, `${PROBLEM_FILE} holds the held-out seeds, so coders never see it.`);
    }
    if (![...files.keys()].some(matcher([pattern]))) {
      throw source.fault(at, `the problem has no ${written}.${didYouMean(pattern, files.keys())}`);
    }
    return pattern;
  });
}

function checkSize(source: Source, candidate: Files): void {
  const count = tally(limits.candidate);
  try {
    for (const [path, { bytes }] of candidate) count(path, bytes.length);
  } catch (error) {
    if (!(error instanceof LimitError)) throw error;
    throw source.fault(["candidate"], `${error.message}. Name only what coders should edit.`);
  }
}

function parseEntrypoints(
  source: Source,
  { entrypoints }: ProblemFile,
  patterns: string[],
  candidate: Files,
): Problem["entrypoints"] {
  const parse = (name: string, line: string, ...extra: string[]): string[] => {
    const key = ["entrypoints", name];
    const words = parseCommand(source, key, line, ["python", "candidate", ...extra]);
    const glob = patterns.find((pattern) => /[*?[{]/.test(pattern) && !candidate.has(pattern));
    if (glob && words.flatMap(placeholdersIn).includes("candidate")) {
      throw source.fault(key, `{candidate} cannot stand for the glob ${glob}. Name the files.`);
    }
    const script = words.slice(0, 2).find((word) => candidate.has(confine(word) ?? ""));
    if (script && name !== "build") {
      source.notice(key, `${script} is part of the candidate, so coders can rewrite this check.`);
    }
    return words;
  };
  return {
    ...(entrypoints.build && { build: parse("build", entrypoints.build) }),
    correctness: parse("correctness", entrypoints.correctness, "seed"),
    benchmark: parse("benchmark", entrypoints.benchmark),
  };
}

/** A check that takes no seed runs once. */
function seedsOf(source: Source, file: ProblemFile, command: string[]): string[] {
  const key = ["correctness", "seeds"];
  const { seeds } = file.correctness;
  if (seeds?.length === 0)
    source.notice(key, "is empty, so no candidate is checked for correctness.");
  if (seeds) return seeds;
  if (!command.flatMap(placeholdersIn).includes("seed")) return [""];
  throw source.fault(
    key,
    "missing, and the check takes {seed}. Add: correctness: { seeds: [11, 27] }",
  );
}

function directionOf(source: Source, score: ProblemFile["score"]): Problem["score"]["direction"] {
  if (score.direction) return score.direction;
  const key = ["score", "direction"];
  if (!DURATION.test(score.metric)) {
    throw source.fault(key, `missing. Say whether to minimize or maximize ${score.metric}.`);
  }
  source.notice(key, `not given. ${score.metric} is a duration, so it is minimized.`);
  return "minimize";
}
