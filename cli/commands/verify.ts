/** `champion --verify`: the certificate again, here and now, from the ledger alone. It changes nothing. */
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { runStep } from "../../services/evaluator/main.ts";
import { InputError } from "../../shared/errors.ts";
import { fromTree, type ReadBlob } from "../../shared/files.ts";
import { optimize } from "../../shared/kinds/optimize/optimize.ts";
import {
  certificateFacts,
  certificateJson,
  isConfirmed,
} from "../../shared/kinds/optimize/result.ts";
import { type Run, resultOf } from "../../shared/kinds/optimize/standing.ts";
import { formatScore } from "../../shared/kinds/optimize/wording.ts";
import type { Asked } from "../../shared/sandbox/choose.ts";
import { TreeCache } from "../../shared/tree-cache.ts";
import { type Result, say, table } from "../output.ts";
import { preflight } from "../preflight.ts";
import { stopOnSignal } from "../signals.ts";

export async function verify(
  run: Run,
  dir: string,
  read: ReadBlob,
  asked: Asked = "auto",
): Promise<Result> {
  const node = resultOf(run)?.node;
  if (!node?.author)
    throw new InputError("the champion is the baseline, so there is no gain to verify.");
  // Sandboxes under a name of their own, or a live run's watchdog would take them for orphans.
  const { sandboxes } = await preflight(run, join(dir, "..", randomUUID()), asked, read);
  using stop = stopOnSignal();
  const trees = new TreeCache();
  const brief = optimize.brief(run, { name: "certify", nodeId: node.id }, undefined);
  const { result } = await runStep(
    { runKind: run.kind, brief },
    {
      sandboxes,
      attemptId: "verify",
      signal: stop.signal,
      note: say,
      files: (tree) => trees.get(tree, async () => fromTree(tree, read)),
    },
  );
  const { outcome } = result;

  const about = { run_id: run.runId, champion_hash: node.id };
  if (outcome.kind !== "certified") {
    const { reason, output } =
      outcome.kind === "refuted" ? outcome.failure : { reason: outcome.kind, output: "" };
    return {
      json: { ...about, confirmed: false, reason },
      lines: [`REFUTED: ${reason}`, output],
      exitCode: 1,
    };
  }
  const { metric } = run.problem.score;
  return {
    json: { ...about, ...certificateJson(run, outcome) },
    lines: table([
      ["champion", `${metric} ${formatScore(outcome.championScore)}`],
      ["baseline", `${metric} ${formatScore(outcome.baselineScore)}`],
      ...certificateFacts(run, outcome),
    ]),
    exitCode: isConfirmed(outcome) ? 0 : 1,
  };
}
