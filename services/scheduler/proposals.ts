/** A proposal's way into the ledger, and a coder's questions about earlier ones. */
import type { Refusal } from "../../shared/api.ts";
import { LimitError } from "../../shared/errors.ts";
import { type Files, fromTree, tally, toTree } from "../../shared/files.ts";
import { kinds } from "../../shared/kinds/kinds.ts";
import { limits } from "../../shared/limits.ts";
import { type Attempt, must, type RunState } from "../../shared/run/state.ts";
import { fenced } from "../../shared/text.ts";
import type { OwnedRun } from "./owned-run.ts";

const SEARCH_RESULTS = 10;

export function propose(
  run: OwnedRun,
  attempt: Attempt,
  files: Files,
): { nodeId: string; isRepeat: boolean } | Refusal {
  const { state } = run;
  const seed = fromTree(state.problem.trees.baseline, run.readBlob);
  const refused = tooLarge(files) ?? kinds[state.kind].refuse(state.problem, files, seed);
  if (refused) return { refused };

  const { hash: nodeId, blobs } = toTree(files);
  const attemptId = attempt.id;
  if (state.nodes.has(nodeId)) {
    run.commit([
      { type: "node.repeated", nodeId, attemptId, proposal: attempt.proposals.length + 1 },
    ]);
    return { nodeId, isRepeat: true };
  }
  const pending = new Set(
    attempt.proposals.filter((id) => state.unsettled.has(must(state.nodes, id))),
  );
  if (pending.size >= limits.pendingNodes) {
    return {
      refused: `you already have ${pending.size} waiting at the gate, which is the limit: wait for a verdict`,
    };
  }
  run.commit([{ type: "node.proposed", nodeId, attemptId }], blobs);
  return { nodeId, isRepeat: false };
}

function tooLarge(files: Files): string | undefined {
  const count = tally(limits.candidate);
  try {
    for (const [path, { bytes }] of files) count(path, bytes.length);
    return undefined;
  } catch (error) {
    if (error instanceof LimitError) return error.message;
    throw error;
  }
}

/** The dead ends and verdicts that share the most words with the query, newest first. */
export function search(state: RunState, query: string): string[] {
  const words =
    query
      .toLowerCase()
      .match(/[\p{L}\p{N}_#]+/gu)
      ?.slice(0, 32) ?? [];
  const entries = [
    ...state.settled.map((node) => kinds[state.kind].tell(state, node)),
    ...state.deadEnds.map((end) => `Dead end:\n${fenced(`${end.approach}: ${end.summary}`)}`),
  ];
  return entries
    .reverse()
    .map((text) => ({
      text,
      hits: words.filter((word) => text.toLowerCase().includes(word)).length,
    }))
    .filter(({ hits }) => hits > 0 || words.length === 0)
    .toSorted((a, b) => b.hits - a.hits)
    .slice(0, SEARCH_RESULTS)
    .map(({ text }) => text);
}
