/** The text of the files that `init` writes. Pure. */

import { stringify } from "yaml";
import { kinds } from "../../kinds/index.ts";
import { buildJsonSchema } from "../../shared/config/json-schemas.ts";
import { listUserFiles } from "../../shared/run/load.ts";
import { must } from "../../shared/run/state.ts";
import type { Evaluator } from "./entrypoints.ts";
import type { Flags } from "./flags.ts";

/** Text by file name. */
export type Scaffold = Record<string, string>;

export interface Staffing {
  name: string;
  models: string[];
  refuter?: string | false | undefined;
  budgetUsd: number;
  iterations: number;
  maxOutputTokens: number | undefined;
  goal: string | undefined;
  image: string | undefined;
}

const files = await listUserFiles(kinds);

export const RUN_FILE = "run.yaml";

/** Keys, under a comment if they need one. */
type Part = [comment: string, keys: object];

function yamlFile(name: string, schema: string, parts: Part[]): Scaffold {
  const body = parts.map(
    ([comment, keys]) =>
      (comment && `\n${comment.replace(/^/gm, "# ")}\n`) + stringify(keys, { lineWidth: 0 }),
  );
  return {
    [name]: `# yaml-language-server: $schema=./${schema}.schema.json\n${body.join("")}`,
    [`${schema}.schema.json`]: `${JSON.stringify(buildJsonSchema(must(files, schema)))}\n`,
  };
}

function runFile(
  kind: "optimize" | "verify" | "explore",
  { name, goal, models, budgetUsd, maxOutputTokens, image }: Staffing,
  parts: Part[],
): Scaffold {
  const coders = models.map((model, index) => ({
    id: `coder-${index + 1}`,
    model,
    max_output_tokens: maxOutputTokens,
  }));
  return yamlFile(RUN_FILE, kind, [
    ["", { kind, run_name: name.slice(0, 64), goal, image }],
    ...parts,
    [
      'Hard caps. "pawl resume RUN --add-budget USD" goes on from the first.',
      { budgets: { total_usd: budgetUsd, wall_seconds: 7_200 } },
    ],
    ['"pawl models" lists others.', { coders }],
  ]);
}

export function optimizeRun(staffing: Staffing): Scaffold {
  const { refuter } = staffing;
  return runFile("optimize", staffing, [
    ["", { problem: "." }],
    ["For each coder.", { policies: { max_iterations: staffing.iterations } }],
    ...(refuter === undefined
      ? []
      : [["Tries to tell a winner from the baseline.", { reviewers: { refuter } }] satisfies Part]),
  ]);
}

/** A run with no coders. It calls a model only if one is named as the refuter. */
export function gateRun(
  name: string,
  { model = [], refuter = model[0], budget, image, maxOutputTokens }: Flags,
): Scaffold {
  const reviewers = refuter
    ? { refuter: { model: refuter, max_output_tokens: maxOutputTokens } }
    : undefined;
  const budgets = { total_usd: budget ?? (refuter ? 2 : 0), wall_seconds: 7_200 };
  return yamlFile(RUN_FILE, "optimize", [
    [
      "",
      {
        run_name: `gate ${name}`.slice(0, 64),
        problem: ".",
        image,
        budgets,
        reviewers,
      },
    ],
  ]);
}

export function projectProblem(
  name: string,
  repository: string | { path: string; commit: string },
  candidate: string[],
  { aim, entrypoints, stages, score, env, files, hidden, ignored }: Evaluator,
  { install = true, compare = true }: Pick<Flags, "install" | "compare">,
): Scaffold {
  const description = compare ? `${aim}\nThe code must behave as it does now, for any input.` : aim;
  const parts: (Part | false)[] = [
    ["", { name, repository }],
    ["Coders read this.", { description }],
    [
      'Coders may change only these. The rest is read-only, and "hidden" can withhold some of it.',
      { candidate },
    ],
    ["Each runs in a sandbox, in a fresh copy of the project, and must exit 0.", { entrypoints }],
    Object.keys(files).length > 0 && [
      "Scripts that those commands start.",
      { visible: Object.keys(files) },
    ],
    Object.keys(env).length > 0 && ["For every command, and for coders' shells.", { env }],
    ignored.length > 0 && [
      "Git ignores these, and a command needs them.",
      { include: ignored, hidden: [...ignored] },
    ],
    stages.length > 0 && ["Further checks.", { stages }],
    entrypoints.correctness.includes("{seed}") && [
      "Held out from coders.",
      { correctness: { seeds: [4099, 52711] } },
    ],
    [describeScore(score), { score }],
    !compare && ["The check alone says what is right.", { compare }],
    ["Under Docker, the project's declared dependencies are installed in the image.", { install }],
  ];
  const present = parts.filter((part) => part !== false);
  return { ...yamlFile("problem.yaml", "problem", present), ...files, ...hidden };
}

function describeScore({ source, framework }: Evaluator["score"]): string {
  if (framework)
    return `The geometric mean of the cases that ${framework} reports. "cases" picks some.`;
  return source
    ? 'The whole benchmark is timed from outside. Without "source", it must print {"score": 1.5}.'
    : 'The benchmark prints the score, as {"score": 1.5}.';
}

export function verifyRun(staffing: Staffing, source: string): Scaffold {
  const [judge, refuter = judge] = staffing.models;
  return runFile("verify", staffing, [
    ["A file, a folder, an arXiv id or a URL.", { source }],
    ['The run waits for "pawl approve" once the claims are listed.', { approve_claims: true }],
    ["A refuter from another vendor shares fewer blind spots.", { reviewers: { refuter, judge } }],
  ]);
}

export function exploreRun(
  staffing: Staffing,
  subject: { question: string; notes: string; source_node: string },
): Scaffold {
  return runFile("explore", staffing, [
    ["source_node is the note that raises the question.", subject],
    [
      "Remove this to have an approved design written into your notes.",
      { promote: { copy: true } },
    ],
    ["Five blind reviewers read each design.", { reviewers: { all: staffing.models.at(-1) } }],
  ]);
}

const SEALED_SCRIPTS: Scaffold = {
  "generate.py": `"""Hidden from coders. Writes one input, from a fresh secret seed."""
import json
import random
import sys

seed, path = sys.argv[1:]
rng = random.Random(int(seed))
with open(path, "w") as file:
    json.dump([rng.randrange(1, 10**6) for _ in range(40)], file)
`,
  "solution.py": `"""The candidate. Reads the input, and writes its answer."""
import json
import sys

with open(sys.argv[1]) as file:
    weights = json.load(file)
with open(sys.argv[2], "w") as file:
    json.dump([index % 2 for index in range(len(weights))], file)
`,
  "judge.py": `"""Hidden from coders. Trusts nothing in the answer: checks it, and computes the score."""
import json
import sys

with open(sys.argv[1]) as file:
    weights = json.load(file)
with open(sys.argv[2]) as file:
    piles = json.load(file)
if len(piles) != len(weights) or any(pile not in (0, 1) for pile in piles):
    sys.exit("give 0 or 1 for each weight")
first = sum(weight for weight, pile in zip(weights, piles) if pile == 0)
print(json.dumps({"score": max(first, sum(weights) - first) / sum(weights)}))
`,
};

/** A small problem that works as it stands, for the user to make their own. */
export function sealedProblem(name: string): Scaffold {
  const description =
    "solution.py reads a JSON list of weights, and writes a list with 0 or 1 for each: its pile. Make the heavier pile as light as you can.";
  const sealed = {
    generate: "{python} generate.py {seed} {input}",
    solve: "{python} solution.py {input} {output}",
    judge: "{python} judge.py {input} {output}",
  };
  return {
    ...yamlFile("problem.yaml", "problem", [
      ["", { name, candidate: "solution.py" }],
      ["An example. Replace this and the three scripts with your own task.", { description }],
      ["Each has a sandbox of its own, and only the output reaches the judge.", { sealed }],
      [
        "To time solve from outside instead: { metric: runtime_ms, source: clock }",
        { score: { metric: "heavier_share", direction: "minimize" } },
      ],
    ]),
    ...SEALED_SCRIPTS,
  };
}
