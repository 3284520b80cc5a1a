/** The command that runs a candidate for its score, with whatever its framework must be told. */
import { toLine } from "../../../shared/base/command-line.ts";
import type { Environment } from "../../../shared/base/environment.ts";
import { withResults } from "../frameworks/index.ts";
import type { Problem } from "../schemas/problem.ts";
import { expandCommand } from "./trial.ts";

export function benchmarkCommand(
  problem: Problem,
  seed: string,
): { argv: string[]; env?: Environment } {
  const { entrypoints, score } = problem;
  const argv = expandCommand(problem, entrypoints.solve ?? entrypoints.benchmark ?? [], seed);
  if (!score.framework) return { argv };
  const { line, env } = withResults(score.framework, toLine(argv), score.cases ?? []);
  return { argv: [argv[0] === "bash" ? "bash" : "sh", "-c", line], env };
}
