/** A proposal's way into the ledger. */
import type { Proposal, Refusal } from "../../shared/api.ts";
import { LimitError } from "../../shared/errors.ts";
import { type Files, fromTree, tally, toTree } from "../../shared/files.ts";
import type { Received } from "../../shared/kinds/kind.ts";
import { kinds } from "../../shared/kinds/kinds.ts";
import { hasTrial } from "../../shared/knowledge/dead-ends.ts";
import { limits } from "../../shared/limits.ts";
import { coderOf } from "../../shared/run/settings.ts";
import { type Attempt, iterationOf, must, type RunState, seedOf } from "../../shared/run/state.ts";
import type { OwnedRun } from "./owned-run.ts";
import { blockage } from "./requests.ts";
import { SEED_SHAPE, shapeOf } from "./shape.ts";

/** Parsing takes time, so the attempt is looked up only afterwards, in the same step as the write. */
export async function propose(
  run: OwnedRun,
  fence: () => Attempt,
  given: Files,
): Promise<Proposal | Refusal> {
  const { state } = run;
  const work = iterationOf(fence());
  if (!work) return { refused: "only a coder proposes" };
  const refused = tooLarge(given);
  if (refused) return { refused };
  const received = kinds[state.kind].receive(state, work, given, run.readBlob);
  if ("refused" in received) return received;
  const { files, content } = received;
  // Content was checked against the state as it is now, so nothing may come between that and its write.
  const isBySyntax = !content && state.settings.policies.compareBy === "syntax";
  if (!isBySyntax) return record(run, fence(), received, undefined);
  const shape = await shapeOf(files, fromTree(seedOf(state).id, run.readBlob));
  return run.grouped(() => record(run, fence(), received, shape));
}

function record(
  run: OwnedRun,
  attempt: Attempt,
  { files, content }: Received,
  shape: string | undefined,
): Proposal | Refusal {
  const { state } = run;
  const { id: attemptId, proposals } = attempt;
  const { hash: nodeId, blobs } = toTree(files);
  const twin = shape === SEED_SHAPE ? seedOf(state) : state.shapes.get(shape ?? "");
  const known = state.nodes.get(nodeId) ?? twin;
  if (known) {
    run.commit([
      { type: "node.repeated", nodeId: known.id, attemptId, proposal: proposals.length + 1 },
    ]);
    return { nodeId: known.id, isRepeat: true };
  }
  const barred = blocked(state, attempt) ?? tooMany(state, attempt);
  if (barred) return { refused: barred };
  run.commit([{ type: "node.proposed", nodeId, attemptId, shape, content }], blobs);
  return { nodeId, isRepeat: false };
}

function blocked(state: RunState, attempt: Attempt): string | undefined {
  const { blockedBy } = attempt;
  if (!blockedBy || blockedBy.overturnedBy || hasTrial(attempt)) return undefined;
  const coder = coderOf(state.settings, iterationOf(attempt)?.coderId);
  return coder?.agent.adapter === "scripted" ? undefined : blockage(state, blockedBy);
}

function tooMany({ nodes, unsettled }: RunState, { proposals }: Attempt): string | undefined {
  const pending = new Set(proposals.filter((id) => unsettled.has(must(nodes, id))));
  if (pending.size < limits.pendingNodes) return undefined;
  return `you already have ${pending.size} waiting at the gate, which is the limit: wait for a verdict`;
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
