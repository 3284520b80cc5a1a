/** The page of an `explore` run: its designs side by side, and then each in full. */

import { type Html, html } from "../../../shared/base/html.ts";
import { oneLine, plural } from "../../../shared/base/text.ts";
import { type Block, tidy } from "../../../shared/document/blocks.ts";
import { toHtml } from "../../../shared/document/markup.ts";
import { renderChange } from "../../../shared/page/diff.ts";
import { table } from "../../../shared/page/table.ts";
import type { KindPage, View } from "../../../shared/page/view.ts";
import {
  badge,
  bar,
  disclosure,
  facts,
  hint,
  hrefTo,
  type Mark,
  scroller,
} from "../../../shared/page/widgets.ts";
import type { Answer, Section } from "../../../shared/run/view.ts";
import { findPromoted } from "../planner/assign.ts";
import { findLeader, whyNone } from "../planner/endings.ts";
import { comparisonBlocks } from "../presenter/documents.ts";
import { previewChange } from "../promotion/preview.ts";
import { type Aggregate, Category, type Veto } from "../schemas/records.ts";
import { listScorings } from "../state/aggregate.ts";
import {
  type Design,
  designState,
  findDesign,
  findSnapshot,
  type Node,
  type Run,
  type Types,
} from "../state/state.ts";

const TOP_SCORE = 5;
const DIFF_CHARS = 100_000;
const MARKS: Record<string, Mark> = {
  PROMOTED: ["good", "★", "promoted"],
  EVALUATED: ["good", "✓", "evaluated"],
  PRUNED: ["bad", "✗", "pruned"],
  BLOCKED: ["warn", "⊘", "blocked"],
  UNRESOLVED: ["warn", "?", "unresolved"],
};

export const explorePage: KindPage<Types> = {
  subject: ({ problem }) => problem.question,
  answer,
  sections,
  exhibit,
};

function designTitle(design: Design): string {
  return oneLine(findSnapshot(design.nodes.at(-1))?.proposal.title || design.id, 120);
}

function designAggregate(design: Design | undefined): Aggregate | undefined {
  const verdict = design?.nodes.at(-1)?.verdict;
  return verdict?.kind === "evaluated" ? verdict.aggregate : undefined;
}

function listVetoes(design: Design): Veto[] {
  const verdict = design.nodes.at(-1)?.verdict;
  return verdict && "vetoes" in verdict ? verdict.vetoes : [];
}

function answer(run: Run): Answer {
  const designs = [...run.kindState.designs.values()];
  const leader = findLeader(run);
  const aggregate = designAggregate(leader);
  const vetoed = designs.filter((design) => listVetoes(design).length > 0).length;
  const count = { name: "Designs", value: `${designs.length}`, note: `${vetoed} vetoed` };
  if (!leader) {
    const headline = run.ending ? "No design can be promoted" : "No design is ahead yet";
    const none = run.ending ? `None was started: ${run.ending.reason}` : "None has been started";
    return { headline, detail: `${whyNone(run) || none}.`, tiles: [count] };
  }
  const status = findPromoted(run) ? "is promoted" : "is ahead, and is not yet promoted";
  const scores = aggregate && [
    {
      name: "Trimmed mean",
      value: aggregate.trimmedMean.toFixed(2),
      note: `of ${TOP_SCORE}; it needs ${run.problem.method.thresholds.mean}`,
      share: aggregate.trimmedMean / TOP_SCORE,
    },
    {
      name: "Disagreement",
      value: `${Math.max(...Object.values(aggregate.disagreement))}`,
      note: "the widest range of its scores",
    },
  ];
  return {
    headline: designTitle(leader),
    detail: `Of ${plural(designs.length, "design")}, ${leader.id} ${status}. Scores are reviewers' judgements, and not measurements.`,
    tiles: [...(scores ?? []), count],
  };
}

function sections({ state }: View<Types>): Section[] {
  const rank = (design: Design): number =>
    design === findLeader(state) ? 2 * TOP_SCORE : (designAggregate(design)?.trimmedMean ?? -1);
  const designs = [...state.kindState.designs.values()].toSorted((a, b) => rank(b) - rank(a));
  return [
    { id: "designs", title: "Side by side", body: comparison(state, designs) },
    { id: "reviews", title: "Raw reviews", body: reviews(designs) },
    { id: "in-full", title: "In full", body: inFull(state) },
  ];
}

function exhibit({ state, read }: View<Types>, node: Node): Html {
  const [design, proposal] = [findDesign(state, node), findSnapshot(node)?.proposal];
  if (!design || !proposal) return html``;
  const { title, hypothesis, falsifier } = proposal;
  const change = previewChange(state, node, read);
  const more = change.hiddenIndex ? ` It also adds a line to ${change.hiddenIndex}.` : "";
  return html`${facts(Object.entries({ title, hypothesis, falsifier }))}<p>${linkTo(design, "Read it in full")}</p>
${hint(`Approving makes this change to the notes, as they were when the run started.${more}`)}${renderChange(change, DIFF_CHARS)}`;
}

function linkTo(design: Design, text = design.id): Html {
  return html`<a href="${hrefTo(`design-${design.id}`)}">${text}</a>`;
}

function comparison(run: Run, designs: Design[]): Html {
  if (designs.length === 0) return hint("There is no design yet.");
  const row = (name: string, cell: (design: Design) => Html | string): Html =>
    html`<tr><th scope="row">${name}</th>${designs.map((design) => html`<td>${cell(design)}</td>`)}</tr>`;
  const score = (category: Category, design: Design): Html | string => {
    const aggregate = designAggregate(design);
    if (!aggregate) return "–";
    const [median, range] = [aggregate.medians[category], aggregate.disagreement[category]];
    const isSplit = range > run.problem.method.thresholds.disagreement;
    const spread = isSplit ? badge(["warn", "!", `range ${range}`]) : `range ${range}`;
    return html`<span class="score"><b>${median}</b>${bar(median / TOP_SCORE)}<small>${spread}</small></span>`;
  };
  const veto = ({ code, by, reason }: Veto): Html =>
    html`<p>${badge(["bad", "✗", code.replaceAll("_", " ")])} ${by}: ${oneLine(reason, 300)}</p>`;
  const head = designs.map(
    (design) =>
      html`<th scope="col"><small>${design.id}</small>${linkTo(design, designTitle(design))}</th>`,
  );
  const rows = [
    row("state", (design) => {
      const state = designState(run, design);
      return html`${badge(MARKS[state] ?? ["info", "…", state.toLowerCase()])}<p>${tidy(design.reason)}</p>`;
    }),
    row("hypothesis", ({ nodes }) =>
      oneLine(findSnapshot(nodes.at(-1))?.proposal.hypothesis ?? "", 300),
    ),
    row("vetoes", (design) =>
      listVetoes(design).length > 0 ? html`${listVetoes(design).map(veto)}` : "none",
    ),
    row(
      "trimmed mean",
      (design) => html`<b>${designAggregate(design)?.trimmedMean.toFixed(2) ?? "–"}</b>`,
    ),
    ...Category.options.map((name) => row(name.replace("_", " "), (each) => score(name, each))),
  ];
  return html`${scroller("designs side by side", html`<table class="compare"><thead><tr><td></td>${head}</tr></thead><tbody>${rows}</tbody></table>`)}
${hint(`Each score is the reviewers' median, out of ${TOP_SCORE}, with the range from the lowest to the highest. No score outweighs a veto.`)}`;
}

function reviews(designs: Design[]): Html {
  const rows = designs.flatMap((design) =>
    design.nodes.flatMap((node, revision) =>
      listScorings(node).map(({ role, reviewer, scores, summary, risks }) => ({
        cells: [
          html`${linkTo(design)}${revision > 0 ? ", revised" : ""}`,
          `${role} (${reviewer})`,
          [summary, ...risks.map((risk) => `Risk: ${risk}`)].join("\n"),
          ...Category.options.map((category) => scores[category]),
        ],
      })),
    ),
  );
  const categories = Category.options.map((name) => `${name.replace("_", " ")}>`);
  const columns = ["Design", "Reviewer", "Review*", ...categories];
  return table({ id: "review-table", name: "reviews", columns, rows, empty: "None yet." });
}

/** results.md, with each of its chapters folded away. */
function inFull(run: Run): Html {
  const chapters: { title: string; blocks: Block[] }[] = [];
  for (const block of comparisonBlocks(run)) {
    if (block.kind === "heading" && block.level === 2)
      chapters.push({ title: block.text, blocks: [] });
    else chapters.at(-1)?.blocks.push(block);
  }
  return html`${chapters.map(({ title, blocks }) => {
    const [id = ""] = title.split(/[, ]/);
    return disclosure(`design-${id}`, tidy(title), scroller(id, toHtml(blocks)));
  })}`;
}
