/** The champion as a pull request's description. Whoever reviews it can see how sure the gain is, and repeat it. */

import { formatUsd } from "../../../shared/base/money.ts";
import {
  type Block,
  bullets,
  code,
  type Fact,
  heading,
  paragraph,
  verbatim,
} from "../../../shared/document/blocks.ts";
import { toMarkdown } from "../../../shared/document/markdown.ts";
import type { Head } from "../../../shared/ledger/chain.ts";
import { totalCharged } from "../../../shared/run/spend.ts";
import type { Run } from "../state/state.ts";
import { facts } from "./result.ts";

const MOST_PATHS = 50;

export function describePullRequest(run: Run, paths: string[], head: Head): string {
  const { runId, problem, spend } = run;
  const all = [
    ...facts(run),
    ["cost", formatUsd(totalCharged(spend))],
    ["run", `${runId}, whose ledger has ${head.length} events and the head ${head.hash}`],
  ] as const;
  const more = paths.length > MOST_PATHS ? [[`and ${paths.length - MOST_PATHS} more`]] : [];
  const blocks: Block[] = [
    heading(1, `Improve ${problem.score.metric} of ${problem.name}`),
    paragraph(
      "An agent proposed this change, and Pawl measured it against the code as it was. Nothing but the checks has reviewed it.",
    ),
    heading(2, "Certificate"),
    { kind: "facts", facts: all.map(([name, value]): Fact => [name, [value]]) },
    heading(2, "Files"),
    bullets([...paths.slice(0, MOST_PATHS).map((path) => [code(path)]), ...more]),
    heading(2, "To measure it again"),
    verbatim(`pawl champion ${runId} --verify`),
  ];
  return toMarkdown(blocks);
}
