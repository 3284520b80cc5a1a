/** The tools with which coders declare approaches, report dead ends, challenge them, and say that they are finished. */

import { z } from "zod";
import { InputError } from "../../../shared/base/errors.ts";
import { limits } from "../../../shared/base/limits.ts";
import { comparisonKey, oneLine } from "../../../shared/base/text.ts";
import type { Draft, Iteration } from "../../../shared/events/events.ts";
import type { FilledForm, ToolSpec } from "../../../shared/run/context.ts";
import { formFrom } from "../../../shared/run/forms.ts";
import type { Knowledge } from "../../../shared/run/kind.ts";
import { must, recordNote } from "../../../shared/run/state.ts";
import { type Attempt, attemptIteration } from "../../../shared/run/work.ts";
import {
  describeBlockage,
  describeDeadEnd,
  dueFinding,
  findAppeal,
  findBlocker,
  findingIdFor,
  hasTrial,
  isWin,
  listLosses,
  lossWeight,
} from "../state/dead-ends.ts";
import type { Run, Types } from "../state/state.ts";

const APPROACH_CHARS = 100;
const LEAST_HYPOTHESIS_CHARS = 20;

const words = z.string().trim().min(1);

const Declaration = z
  .object({ approach: words.describe('A few words, such as "loop unrolling"') })
  .describe(
    "Name the approach that you are about to try. Other coders see it, and you are told if it is a dead end.",
  );

const DeadEndReport = z
  .object({
    approach_class: words.describe("The approach's name, as you declared it"),
    summary: words.describe("What was tried, and why it lost"),
    evidence_json: z.string().default("").describe("Any measurements of your own"),
  })
  .describe(
    "Record that an approach has lost from your starting point, so that other coders skip it. The verdicts on its candidates are the evidence.",
  );

const Challenge = z
  .object({
    id: words.describe('Such as "D1"'),
    hypothesis: words.describe(
      "What you will do that the earlier tries did not, and why that should change the verdict",
    ),
  })
  .describe(
    "Appeal against a dead end that blocks you. It buys one trial, whose verdict upholds or overturns the dead end.",
  );

const Finish = z
  .object({
    reason: z.string().default("").describe("What is left, and why it is not worth trying"),
  })
  .describe(
    "Say that you see no further gain worth trying for. It ends your turn. Once every coder has said so in two iterations, the run ends.",
  );

export const plannerTools: ToolSpec[] = [
  formFrom("declare_approach", Declaration),
  formFrom("report_deadend", DeadEndReport),
  formFrom("challenge_deadend", Challenge),
  { ...formFrom("declare_finished", Finish), endsTurn: true },
];

export const knowledge: Knowledge<Types> = { findings, dueFinding, answer };

interface Caller {
  run: Run;
  attempt: Attempt;
  work: Iteration;
}

interface Answer {
  text: string;
  events?: Draft[];
}

function findings(run: Run): { id: string; title: string; text: string }[] {
  const lessons = run.earlierRuns.flatMap(({ runId, lessons }) =>
    lessons.map((text, index) => ({
      id: `${runId} ${index}`,
      title: `From the run ${runId}`,
      text,
    })),
  );
  const deadEnds = run.kindState.deadEnds.byId
    .values()
    .map((deadEnd) => ({ id: deadEnd.id, title: "Dead end", text: describeDeadEnd(run, deadEnd) }));
  return [...lessons, ...deadEnds];
}

function answer(run: Run, attempt: Attempt, { name, input }: FilledForm): Answer {
  const work = attemptIteration(attempt);
  if (!work) throw new InputError(`attempt ${attempt.id} is not a coder's`);
  const use = <Input>(
    schema: z.ZodType<Input>,
    act: (caller: Caller, input: Input) => Answer,
  ): Answer => {
    const parsed = schema.safeParse(input);
    return parsed.success
      ? act({ run, attempt, work }, parsed.data)
      : { text: `Error in the arguments:\n${z.prettifyError(parsed.error)}` };
  };
  if (name === "declare_approach") return use(Declaration, declare);
  if (name === "report_deadend") return use(DeadEndReport, report);
  if (name === "challenge_deadend") return use(Challenge, challenge);
  if (name === "declare_finished") return use(Finish, finish);
  throw new InputError(`there is no tool ${name}`);
}

function declare({ run, attempt, work }: Caller, given: z.infer<typeof Declaration>): Answer {
  const approach = oneLine(given.approach, APPROACH_CHARS);
  const blockedBy = findBlocker(run, approach, work.from);
  const isBlocked = blockedBy && !hasTrial({ ...findAppeal(run, attempt), blockedBy });
  const number = attempt.entryCount + 1;
  return {
    text: isBlocked
      ? `Blocked: ${describeBlockage(run, blockedBy)}`
      : "Declared. Other coders will see it.",
    events: [{ type: "approach.declared", attemptId: attempt.id, number, approach }],
  };
}

function finish({ attempt }: Caller, given: z.infer<typeof Finish>): Answer {
  const reason = oneLine(given.reason, limits.noteChars);
  const number = attempt.entryCount + 1;
  return {
    text: "Recorded. Your turn is over: stop now.",
    events: [{ type: "finish.declared", attemptId: attempt.id, number, reason }],
  };
}

/** The evidence is this approach's losses from here, and those of this attempt that named no other. */
function report({ run, attempt, work }: Caller, given: z.infer<typeof DeadEndReport>): Answer {
  const approach = oneLine(given.approach_class, APPROACH_CHARS);
  const summary = oneLine(`${given.summary} ${given.evidence_json}`, limits.noteChars);
  const own = attempt.proposals
    .map((id) => must(run.nodes, id))
    .filter((node) => node.work === work && node.approach === work.strategy);
  const hasWon = own.some((node) => isWin(run, node));
  const losses = new Set([...listLosses(run, approach, work.from), ...(hasWon ? [] : own)]);
  const evidence = [...losses].filter((node) => lossWeight(run, node) > 0).map(({ id }) => id);
  if (evidence.length === 0)
    return {
      text: "Kept as a note, which blocks nothing. A dead end needs a candidate of that approach that lost from your starting point, and an inconclusive verdict is not a loss.",
      events: [recordNote(attempt, `${approach}: ${summary}`)],
    };
  const findingId = findingIdFor(run, approach);
  return {
    text: `Recorded as dead end ${findingId}.`,
    events: [
      { type: "finding.recorded", findingId, attemptId: attempt.id, approach, summary, evidence },
    ],
  };
}

function challenge({ run, attempt, work }: Caller, given: z.infer<typeof Challenge>): Answer {
  const deadEnd = run.kindState.deadEnds.byId.get(given.id.toUpperCase());
  if (!deadEnd)
    return {
      text: 'Error: there is no such dead end. Give an id from your context, such as "D1".',
    };
  if (deadEnd.overturnedBy || !deadEnd.scope.has(work.from))
    return { text: `${deadEnd.id} does not apply from your starting point, so go ahead.` };
  const hypothesis = oneLine(given.hypothesis, limits.noteChars);
  const key = comparisonKey(hypothesis);
  if (key.length < LEAST_HYPOTHESIS_CHARS || deadEnd.hypotheses.has(key))
    return {
      text: "Refused: say, in a sentence that no earlier challenge has used, what you will do differently and why that should change the verdict.",
    };
  if (findAppeal(run, attempt).challenged.has(deadEnd))
    return { text: `Refused: you have challenged ${deadEnd.id} in this iteration already.` };
  return {
    text: `Granted. Your next new candidate is the one trial, and its verdict will uphold or overturn ${deadEnd.id}.`,
    events: [
      { type: "finding.challenged", findingId: deadEnd.id, attemptId: attempt.id, hypothesis },
    ],
  };
}
