/** What the latest candidates changed, so that a coder repeats no loser and can borrow from a near miss. */
import { structuredPatch } from "diff";
import { decodeEditable, type File, type ReadBlob } from "../../../shared/base/files.ts";
import { fenced, keepStart, type Section } from "../../../shared/base/text.ts";
import { changesBetween } from "../../../shared/base/trees.ts";
import { nodeName, verdictLine } from "../presenter/wording.ts";
import type { Node, Run } from "../state/state.ts";

const SHOWN = 4;
const DIFF_CHARS = 2_000;
/** Past these, a comparison would hold up the scheduler. */
const MOST = { edits: 200, files: 8, fileBytes: 256 * 1024 };

/** A node never changes, and every coder's context shows the same few. */
const diffs = new WeakMap<Node, string>();

export function earlierChanges(run: Run, read: ReadBlob): Section {
  // Coders that work independently are there to find different routes.
  const isShared = run.settings.search.policy !== "independent";
  // A candidate that tampered with the evaluator is no example to pass on.
  const isFit = ({ work, evidence }: Node): boolean =>
    isShared && work !== undefined && evidence.length === 0;
  const shown = run.settled
    .slice(-2 * SHOWN)
    .filter(isFit)
    .slice(-SHOWN)
    .map((node) => {
      const from = run.nodes.get(node.work?.from ?? "") ?? node;
      const diff = diffs.get(node) ?? showChange(from.id, node.id, read);
      diffs.set(node, diff);
      return `${nodeName(node)}, made from ${nodeName(from)}: ${verdictLine(run, node)}\n${fenced(diff)}`;
    });
  return ["What the latest candidates changed", shown.join("\n")];
}

function showChange(from: string, to: string, read: ReadBlob): string {
  const { before, after } = changesBetween(from, to, read);
  const paths = [...new Set([...after.keys(), ...before.keys()])].slice(0, MOST.files);
  const lines = paths.flatMap((path) => [
    `--- ${path}`,
    ...diffLines(before.get(path), after.get(path)),
  ]);
  return keepStart(lines.join("\n"), DIFF_CHARS);
}

function diffLines(...sides: (File | undefined)[]): string[] {
  if (sides.some((file) => file && (file.bytes.length > MOST.fileBytes || file.bytes.includes(0))))
    return ["(not shown)"];
  const [before = "", after = ""] = sides.map((file) => file && decodeEditable(file.bytes));
  const options = { context: 1, maxEditLength: MOST.edits };
  const patch = structuredPatch("", "", before, after, "", "", options);
  return (
    patch?.hunks.flatMap(({ oldStart, lines }) => [`@@ line ${oldStart}`, ...lines]) ?? [
      "(rewritten)",
    ]
  );
}
