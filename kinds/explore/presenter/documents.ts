/** What a run shows people: its results, its page, the note that it promotes, and STAR's ledgers. */

import { type Files, sha256, textFile } from "../../../shared/base/files.ts";
import { oneLine } from "../../../shared/base/text.ts";
import {
  type Block,
  bullets,
  code,
  type Fact,
  heading,
  type Line,
  paragraph,
  strong,
  titled,
  verbatim,
} from "../../../shared/document/blocks.ts";
import { toMarkdown } from "../../../shared/document/markdown.ts";
import { orgText, toOrg } from "../../../shared/document/org.ts";
import { findExercises } from "../gate/gate.ts";
import { isPrivateLine } from "../notes/marks.ts";
import type { Promotion } from "../notes/promote.ts";
import { Category, type Evidence, type Proposal } from "../schemas/records.ts";
import { listScorings } from "../state/aggregate.ts";
import { citedSources, findNote } from "../state/citations.ts";
import {
  type Design,
  designState,
  findDesign,
  findSnapshot,
  type Node,
  type Run,
} from "../state/state.ts";
import { computeMetrics, listRejections, runRecord } from "./record.ts";
import { facts } from "./result.ts";

export const REJECTED_FILE = "rejected.json";

const factsOf = (all: [string, string | undefined][]): Block => ({
  kind: "facts",
  facts: all.flatMap(([name, value]): Fact[] => (value ? [[name, [value]]] : [])),
});
const part = (title: string, lines: Line[]): Block[] =>
  titled(heading(3, title), lines.length > 0 ? [bullets(lines)] : []);

export function renderDocuments(run: Run): Files {
  const { kindState, problem } = run;
  const lines = (all: Iterable<object>): string =>
    [...all].map((each) => `${JSON.stringify(each)}\n`).join("");
  const { destination, permits } = problem;
  const rejected = { notesDir: destination.notesDir, permits, designs: listRejections(run) };
  const results = [
    heading(1, run.runId),
    factsOf(facts(run).slice(0, 2)),
    ...comparisonBlocks(run),
  ];
  const texts = {
    "results.md": toMarkdown(results),
    "run.json": `${JSON.stringify(runRecord(run), null, 2)}\n`,
    "research-runs.jsonl": lines(kindState.runLog),
    "research-candidates.jsonl": lines(kindState.machine.log.values()),
    [REJECTED_FILE]: `${JSON.stringify(rejected)}\n`,
  };
  return new Map(Object.entries(texts).map(([path, text]) => [path, textFile(text)]));
}

/** The design that was put forward comes first. */
export function comparisonBlocks(run: Run): Block[] {
  const isAhead = (design: Design): number =>
    Number(["PROMOTED", "EVALUATED"].includes(designState(run, design)));
  const designs = [...run.kindState.designs.values()].toSorted((a, b) => isAhead(b) - isAhead(a));
  const { branches: _, ...metrics } = computeMetrics(run);
  const show = (value: unknown): string =>
    typeof value === "number"
      ? `${Number(value.toFixed(4))}`
      : value === null
        ? "not known"
        : JSON.stringify(value);
  return [
    ...designs.flatMap((design) => designBlocks(run, design)),
    ...titled(
      heading(2, "Broken links in the notes"),
      run.problem.brokenLinks.length > 0
        ? [
            bullets(
              run.problem.brokenLinks.map(({ path, line, target }) => [
                code(`${path}:${line}`),
                ` ${target}`,
              ]),
            ),
          ]
        : [],
    ),
    heading(2, "Metrics"),
    factsOf(
      Object.entries(metrics).map(([name, value]) => [name.replaceAll("_", " "), show(value)]),
    ),
  ];
}

function designBlocks(run: Run, design: Design): Block[] {
  const node = design.nodes.at(-1);
  const { proposal, findings = [] } = findSnapshot(node) ?? {};
  const blockages = [...run.nodes.values()].flatMap(({ content }) =>
    content?.kind === "blockage" && content.design === design.id ? content.dependency : [],
  );
  const records = run.kindState.records.filter(({ subject }) => subject === design.id);
  return [
    heading(
      2,
      `${design.id}, ${designState(run, design)}${proposal?.title ? `: ${proposal.title}` : ""}`,
    ),
    factsOf([
      ["why", design.reason],
      ["branch", design.branch],
      ["parents", design.parents.map((parent) => findDesign(run, parent)?.id).join(", ")],
      ["snapshot", node?.id.slice(0, 12)],
      ["lacked", blockages.join("; ")],
    ]),
    ...part(
      "From the operator",
      records.map(({ status, reason }) => [strong(status), ` ${reason}`]),
    ),
    ...part(
      "The validator's findings",
      findings.map(({ check, fault }) => [code(check), ` ${fault}`]),
    ),
    ...(node && proposal ? proposalBlocks(proposal, node) : []),
    ...design.nodes
      .toReversed()
      .flatMap((each) =>
        reviewBlocks(each, each === node ? "Reviews" : "Reviews before its revision"),
      ),
  ];
}

function proposalBlocks(proposal: Proposal, node: Node): Block[] {
  const evidence = ({ claim, source, quote }: Evidence): Line =>
    source ? [`${claim} (`, code(source), `: "${quote ?? ""}")`] : [`${claim} (inference)`];
  const { problem, hypothesis, prediction, falsifier, cost } = proposal;
  const outcome = (exitCode: number | undefined): string =>
    exitCode === undefined ? "had to be ended" : `exit code ${exitCode}`;
  return [
    factsOf([
      ...Object.entries({ problem, hypothesis, prediction, falsifier }),
      [
        "estimated cost",
        [cost.hours && `${cost.hours} hours`, cost.other].filter(Boolean).join("; "),
      ],
      ["dependencies", proposal.dependencies.join("; ")],
      ["supersedes", proposal.supersedes.join(", ")],
    ]),
    ...part("Evidence for", proposal.support.map(evidence)),
    ...part("Evidence against", proposal.against.map(evidence)),
    ...titled(
      heading(3, "Sketch"),
      proposal.sketch
        ? [proposal.sketch.includes("\n") ? verbatim(proposal.sketch) : paragraph(proposal.sketch)]
        : [],
    ),
    ...part(
      "Acceptance criteria",
      proposal.criteria.map(({ criterion, measure }) => [`${criterion}: ${measure}`]),
    ),
    ...part(
      "Run by the gate",
      (findExercises(node) ?? []).map(({ role, command, exitCode }) => [
        `${role}: `,
        code(command),
        `, ${outcome(exitCode)}`,
      ]),
    ),
  ];
}

/** Every raw review, beside the figures that were made of them. */
function reviewBlocks(node: Node, title: string): Block[] {
  const verdict = node?.verdict;
  const scorings = listScorings(node);
  const aggregate = verdict?.kind === "evaluated" ? verdict.aggregate : undefined;
  const vetoes = verdict && "vetoes" in verdict ? verdict.vetoes : [];
  const table: Block = {
    kind: "table",
    columns: ["", ...scorings.map(({ role }) => role), "median", "range"].map((name) => ({
      title: name,
      share: 1,
    })),
    rows: Category.options.map((category) =>
      [
        category.replace("_", " "),
        ...scorings.map(({ scores }) => scores[category]),
        aggregate?.medians[category],
        aggregate?.disagreement[category],
      ].map((cell) => [`${cell ?? ""}`]),
    ),
  };
  const raw = scorings.map(
    ({ role, reviewer, summary, risks }): Line => [
      strong(`${role} (${reviewer})`),
      ` ${summary}${risks.map((risk) => ` Risk: ${risk}`).join("")}`,
    ],
  );
  return [
    ...part(
      "Vetoes",
      vetoes.map(({ code: name, by, reason }) => [code(name), ` (${by}) ${reason}`]),
    ),
    ...titled(
      heading(3, title),
      scorings.length > 0
        ? [
            table,
            ...(aggregate ? [paragraph(`Trimmed mean: ${aggregate.trimmedMean.toFixed(2)}`)] : []),
            bullets(raw),
          ]
        : [],
    ),
  ];
}

export function buildPromotion(run: Run, node: Node): Promotion {
  const { problem, runId } = run;
  const design = findDesign(run, node);
  const proposal = findSnapshot(node)?.proposal;
  if (!design || !proposal) throw new Error(`node ${node.id} is not a design`);
  const id = sha256(`${runId}/${node.id}`).replace(
    /^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/,
    "$1-$2-8$3-a$4-$5",
  );
  const title = oneLine(proposal.title, 100);
  const others = [...run.kindState.designs.values()].filter((other) => other !== design);
  const body = [
    factsOf([
      ["question", problem.question],
      ["run", `${runId}, design ${design.id}, snapshot ${node.id}`],
    ]),
    ...proposalBlocks(proposal, node),
    ...reviewBlocks(node, "Reviews"),
    ...part(
      "The reviewers' disagreement, as the operator resolved it",
      run.kindState.records.flatMap(({ subject, status, reason }): Line[] =>
        subject === design.id && status === "resolved" ? [[reason]] : [],
      ),
    ),
    ...part(
      "Rejected alternatives",
      others.map((other) => [
        strong(findSnapshot(other.nodes.at(-1))?.proposal.title || other.id),
        ` (${runId}/${other.id}): ${designState(run, other) === "EVALUATED" ? "it ranked lower" : other.reason || "it was not finished"}`,
      ]),
    ),
  ].map((block): Block => (block.kind === "heading" ? { ...block, level: 2 } : block));
  const cited = [
    ...new Set(
      [problem.sourceNode, ...citedSources(proposal)].flatMap(
        (source) => findNote(problem, source) ?? [],
      ),
    ),
  ];
  const up = "../".repeat(problem.destination.designFolder.split("/").length);
  const links = cited.map((note) => {
    const name = note.title.replace(/[[\]<>\\]/g, "");
    if (problem.format === "markdown") return `- [${name}](<${up}${note.path}>)`;
    const hasId =
      !note.path.startsWith(note.id) && !note.id.startsWith(note.path) && !/[[\]]/.test(note.id);
    return `- [[${hasId ? `id:${note.id}` : `file:${up}${note.path}`}][${name}]]`;
  });
  const text =
    problem.format === "org"
      ? `:PROPERTIES:\n:ID:       ${id}\n:END:\n#+title: ${orgText(title)}\n#+status: approved\n\n${toOrg(body)}\n* Sources\n\n`
      : `---\nid: ${id}\ntitle: ${JSON.stringify(title)}\nstatus: approved\n---\n\n${toMarkdown([heading(1, title), ...body])}\n## Sources\n\n`;
  const { designFolder, index } = problem.destination;
  return {
    id,
    title,
    format: problem.format,
    designFolder,
    index,
    text: () => `${unmarked(text)}${links.join("\n")}\n`,
  };
}

/** A mark of privacy counts even inside a fence, and would hide the design from later runs. */
function unmarked(text: string): string {
  return text.replace(/^.*$/gm, (line) =>
    isPrivateLine(line) ? line.replace(/priv(?=ate)/gi, "$&\u200b") : line,
  );
}
