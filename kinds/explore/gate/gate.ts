/** A snapshot's way through the gate: the validator, its own tests, five reviews, the aggregator. */

import { filterFiles } from "../../../shared/base/files.ts";
import { limits } from "../../../shared/base/limits.ts";
import { keepEnd, listed } from "../../../shared/base/text.ts";
import type { Launcher } from "../../../shared/run/launch.ts";
import type { Move } from "../../../shared/run/moves.ts";
import { must } from "../../../shared/run/state.ts";
import { found } from "../../../shared/run/work.ts";
import {
  type Exercise,
  type Feedback,
  type Problem,
  type Proposal,
  Role,
  type Step,
  type StepResult,
  type Veto,
} from "../schemas/records.ts";
import { evaluate, vetoedFor } from "../state/aggregate.ts";
import {
  designState,
  findDesign,
  findSnapshot,
  type Node,
  type Run,
  type Types,
} from "../state/state.ts";

export interface StepInput {
  problem: Problem;
  name: Step["name"];
  node: { nodeId: string };
  commands: Pick<Exercise, "role" | "command">[];
}

const REVIEW_TRIES = 2;
/** Once a command has failed, it is launched until one of these counts is reached. */
const VOTES = { failuresInARow: 3, failures: 4, passes: 8 };

const invalid = (reason: string, vetoes: Veto[] = []): Move<Types> => ({
  verdict: { kind: "invalid", reason, vetoes },
});

export function nextMove(run: Run, node: Node): Move<Types> {
  const content = node?.content;
  const design = findDesign(run, node);
  if (!content || !design) return { verdict: { kind: "indexed" } };
  if (content.kind === "blockage") return { verdict: { kind: "blocked" } };
  const { proposal, findings, vetoes } = content;
  // A person has pruned it, or promoted another.
  if (designState(run, design) === "PRUNED") return invalid(design.reason);
  if (vetoes.length > 0) return invalid(vetoedFor(vetoes), vetoes);
  if (findings.length > 0)
    return invalid(`it fails the validator: ${listed(findings.map(({ check }) => check))}`);

  const exercises = findExercises(node);
  if (!exercises && listCommands(proposal).length > 0)
    return { step: { name: "exercise", nodeId: node.id } };
  const failed = exercises?.find(({ exitCode }) => exitCode !== 0);
  if (failed?.role === "falsifier") return invalid("it did not survive its own falsifier");
  if (failed) {
    const untrue: Veto[] = [
      {
        code: "test_not_run",
        by: "gate",
        reason: `it says that this passes, and it does not: ${failed.command}`,
      },
    ];
    return invalid(vetoedFor(untrue), untrue);
  }

  const { hasReviewers, thresholds } = run.problem.method;
  if (!hasReviewers)
    return {
      verdict: {
        kind: "evaluated",
        recommendation: "unresolved",
        reason: "it is valid, and this run has no reviewers",
        vetoes,
      },
    };
  const owing = Role.options.filter((role) => {
    const tries = node.reviews.filter((review) => review.role === role);
    const allowed = REVIEW_TRIES * (1 + node.timesSentBack);
    return tries.length < allowed && !tries.some(({ report }) => report);
  });
  if (owing.length > 0)
    return { reviews: owing.map((role) => ({ kind: "review", nodeId: node.id, role })) };
  return { verdict: evaluate(node, thresholds, !run.kindState.machine.revised.has(design.id)) };
}

export function feedback(run: Run, node: Node): Feedback {
  const { number, content, verdict } = node;
  return {
    number,
    subject: content?.design ?? { noteCount: run.problem.notes.length },
    verdict,
    claim: content?.kind === "design" ? content.proposal.hypothesis : content?.dependency,
    findings: findSnapshot(node)?.findings ?? [],
    output: findExercises(node)?.find(({ exitCode }) => exitCode !== 0)?.output,
  };
}

export function findExercises(node: Node | undefined): Exercise[] | undefined {
  return node && found(node, "exercised")?.exercises;
}

function listCommands({ tests, falsifierCommand }: Proposal): StepInput["commands"] {
  return [
    ...tests.map((command) => ({ role: "test" as const, command })),
    ...(falsifierCommand ? [{ role: "falsifier" as const, command: falsifierCommand }] : []),
  ];
}

export function buildStepInput(run: Run, { name, nodeId }: Step): StepInput {
  const proposal = findSnapshot(must(run.nodes, nodeId))?.proposal;
  const problem = { ...run.problem, notes: [], earlier: [], brokenLinks: [] };
  return { problem, name, node: { nodeId }, commands: proposal ? listCommands(proposal) : [] };
}

/** Each command has a fresh sandbox, with the repository as it was at its commit and the snapshot's `work/`. */
export async function execute(
  { problem, node, commands }: StepInput,
  launcher: Launcher,
): Promise<StepResult> {
  const { trees, timeoutMs, sandbox: resources } = problem;
  const files = new Map(
    filterFiles(await launcher.files(node.nodeId), (path) => path.startsWith("work/")),
  );
  for (const [path, file] of trees.repository ? await launcher.files(trees.repository) : [])
    files.set(`repo/${path}`, file);
  const exercises: Exercise[] = [];
  let launches = 0;
  for (const { role, command } of commands) {
    const runs: Exercise[] = [];
    let result: Exercise | undefined;
    for (; !result; result = decideExercise(runs)) {
      const argv = ["sh", "-c", command];
      const { ending, stdout, stderr } = await launcher.launch({
        files,
        argv,
        timeoutMs,
        resources,
      });
      const exitCode = ending.kind === "exited" ? ending.code : undefined;
      const output = keepEnd(`${stdout}${stderr}`.trim(), limits.feedbackChars);
      runs.push({ role, command, exitCode, output });
    }
    launches += runs.length;
    exercises.push(result);
  }
  return { launches, outcome: { kind: "exercised", exercises } };
}

/**
 * Undefined while another launch is needed. A failure prunes the design for good, so it is confirmed.
 * One that is outvoted is still shown to the reviewers, since a falsifier may fail rarely and rightly.
 */
function decideExercise(runs: readonly Exercise[]): Exercise | undefined {
  const { failed = [], passed = [] } = Object.groupBy(runs, ({ exitCode }) =>
    exitCode === 0 ? "passed" : "failed",
  );
  const [failure, pass] = [failed.at(-1), passed.at(-1)];
  if (!failure) return pass;
  if (failed.length >= (pass ? VOTES.failures : VOTES.failuresInARow)) return failure;
  if (!pass || passed.length < VOTES.passes) return undefined;
  const note = `It failed in ${failed.length} of ${runs.length} launches, lastly with this output:`;
  const half = (text: string): string => keepEnd(text, limits.feedbackChars / 3);
  return { ...pass, output: [half(pass.output), note, half(failure.output)].join("\n").trim() };
}
