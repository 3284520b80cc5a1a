/** `champion --verify`: the certificate again, here and now, from the ledger alone. It changes nothing. */

import {
  certificateFacts,
  certificateJson,
  isConfirmed,
} from "../../kinds/optimize/presenter/result.ts";
import { formatScore } from "../../kinds/optimize/presenter/wording.ts";
import { findResult, type Run } from "../../kinds/optimize/state/state.ts";
import { InputError } from "../../shared/base/errors.ts";
import type { ReadBlob } from "../../shared/base/files.ts";
import type { Asked } from "../../shared/sandbox/choose.ts";
import { type Result, table } from "../io/output.ts";
import { openRerun } from "../run/rerun.ts";

export async function recertify(
  run: Run,
  dir: string,
  read: ReadBlob,
  asked?: Asked,
): Promise<Result> {
  const node = findResult(run)?.node;
  if (!node?.author)
    throw new InputError("the champion is the baseline, so there is no gain to verify.");
  using rerun = await openRerun(run, dir, read, asked);
  const outcome = await rerun.step({ name: "certify", nodeId: node.id });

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
