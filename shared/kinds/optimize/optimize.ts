/** The `optimize` kind: coders propose candidates, and the gate crowns the best. */
import { confine, type Files, matcher } from "../../files.ts";
import type { Ending } from "../../ledger/events.ts";
import type { Kind } from "../kind.ts";
import { gate } from "./gate.ts";
import { pack } from "./pack.ts";
import { commandOf, execute } from "./recipe.ts";
import { render } from "./render.ts";
import { PROBLEM_FILE, type Problem } from "./schemas.ts";
import { championOf, foldStanding, type Run, type Standing } from "./standing.ts";
import { facts, failureOf, progress, tell } from "./wording.ts";

export const optimize: Kind<Standing> = {
  start: () => ({ crowns: [], launches: 0 }),
  fold: foldStanding,
  seed: (problem) => [problem.trees.baseline],
  // There is no champion until the baseline has a score, so nothing is spent before then.
  plan: (run) => championOf(run)?.node.id,
  pack,
  refuse,
  gate,
  execute,
  halt,
  select: (run) => championOf(run)?.node,
  programs,
  tell,
  progress,
  summary,
  facts,
  render,
};

function refuse(problem: Problem, files: Files): string | undefined {
  if (files.size === 0) return "the candidate has no files";
  const isCandidate = matcher(problem.candidate);
  for (const [path, { mode }] of files) {
    const names = path.split("/");
    const isReserved = names[0] === PROBLEM_FILE || names.includes(".git");
    if (confine(path) !== path || !isCandidate(path) || isReserved) {
      return `${path} is not part of the candidate`;
    }
    if (mode === "link") return `${path} is a link, and a candidate may hold only regular files`;
  }
  return undefined;
}

function halt(run: Run): Ending | undefined {
  const baseline = run.nodes.get(run.problem.trees.baseline);
  const failure = baseline?.verdict && failureOf(baseline);
  if (!failure) return undefined;
  const reason = [`the baseline must pass, but ${failure.reason}`, failure.output];
  return { status: "failed", reason: reason.filter(Boolean).join("\n"), blame: failure.stage };
}

function programs(problem: Problem): Record<string, string> {
  const named = Object.entries(problem.entrypoints).map(([stage, words = []]) => {
    const [program = ""] = commandOf(problem, words);
    return [stage, program] as const;
  });
  // A relative path is one of the problem's own files, or comes from its build.
  return Object.fromEntries(
    named.filter(([, name]) => name.startsWith("/") || !name.includes("/")),
  );
}

function summary(run: Run): Record<string, unknown> {
  const { crowns, launches } = run.standing;
  return {
    baseline_score: crowns[0]?.score ?? null,
    champion_score: championOf(run)?.score ?? null,
    champion_hash: championOf(run)?.node.id ?? null,
    champion_changes: Math.max(0, crowns.length - 1),
    candidates: Math.max(0, run.settled.length - 1),
    launches,
    assurance: "shared-process",
  };
}
