/** The `riddle` kind: coders answer a question, and the first answer that a command accepts ends the run. */
import { z } from "zod";
import { formFrom } from "../../shared/run/forms.ts";
import type { Gate, Kind, Planner, Presenter } from "../../shared/run/kind.ts";
import type { StepInput } from "../../shared/run/moves.ts";
import { assignWork } from "../../shared/run/planning.ts";
import { must } from "../../shared/run/state.ts";
import { found } from "../../shared/run/work.ts";
import { ANSWER_FILE, Outcome, Problem, type Types, Verdict } from "./schemas/records.ts";

const submit = formFrom("submit_answer", z.object({}).describe(`Have ${ANSWER_FILE} checked.`));

const planner: Planner<Types> = {
  next: (run) => assignWork(run, () => ({ strategy: "answer" })),
  context: ({ problem }) => ({
    system: `Write your answer to the question in ${ANSWER_FILE}, and call ${submit.name}.`,
    prompt: [problem.question, ""],
    trees: { visible: problem.trees.question },
    scope: { include: [ANSWER_FILE], exclude: [], ignores: [] },
    resources: problem.sandbox,
    forms: [{ ...submit, isAutomatic: true }],
  }),
  halt: ({ kindState }) =>
    kindState.solvedBy ? { status: "done", reason: "the riddle is solved" } : undefined,
  conclude: () => undefined,
  limits: () => ({}),
};

const gate: Gate<Types, StepInput & { problem: Types["problem"] }> = {
  receive: (_, { files }) =>
    files.size === 1 && files.has(ANSWER_FILE) ? { files } : { refused: `write ${ANSWER_FILE}` },
  next(_, node) {
    if (!node.author) return { verdict: { kind: "asked" } };
    const checked = found(node, "checked");
    if (!checked) return { step: { name: "check", nodeId: node.id } };
    return { verdict: { kind: checked.isRight ? "right" : "wrong" } };
  },
  feedback: (_, { number, verdict }) => ({ number, verdict }),
  stepInput: ({ problem }, { name, nodeId }) => ({ problem, name, node: { nodeId } }),
  async execute({ problem: { check: argv, sandbox: resources }, node }, launcher) {
    const files = await launcher.files(node.nodeId);
    const { ending } = await launcher.launch({ files, argv, resources, timeoutMs: 60_000 });
    const isRight = ending.kind === "exited" && ending.code === 0;
    return { launches: 1, outcome: { kind: "checked", isRight } };
  },
  queue: () => "cpu",
  programs: ({ check: [program = ""] }) => [["check", program]],
};

const presenter: Presenter<Types> = {
  noun: "answer",
  tell: ({ number, verdict }) => `#${number} is ${verdict?.kind ?? "at the gate"}.`,
  progress: (run, node) => `  ${presenter.tell(gate.feedback(run, node))}`,
  summary: ({ kindState }) => ({ solved_by: kindState.solvedBy ?? null }),
  facts: ({ kindState }) => [["answer", kindState.solvedBy ?? "none yet"]],
  headline: ({ kindState }) => ({ headline: kindState.solvedBy ? "Solved" : "Unsolved" }),
  result: { node: ({ nodes, kindState }) => nodes.get(kindState.solvedBy ?? "") },
};

export const riddle: Kind<Types> = {
  name: "riddle",
  schemas: { problem: Problem, content: z.never(), outcome: Outcome, verdict: Verdict },
  loader: async () => (await import("./load/index.ts")).loader,
  state: {
    start: () => ({ solvedBy: undefined }),
    seeds: ({ trees }) => [trees.question],
    fold({ nodes, kindState }, event) {
      if (event.type === "node.settled" && must(nodes, event.nodeId).verdict?.kind === "right")
        kindState.solvedBy ??= event.nodeId;
    },
    gain: (_, { verdict }) => Number(verdict?.kind === "right"),
  },
  planner,
  gate,
  presenter,
};
