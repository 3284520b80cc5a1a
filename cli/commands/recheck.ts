/** `audit --recheck`: every admitted check again, with its controls. It needs no model and no key. */

import { describeFault } from "../../kinds/verify/checks/wording.ts";
import { verify } from "../../kinds/verify/index.ts";
import { InputError } from "../../shared/base/errors.ts";
import { oneLine } from "../../shared/base/text.ts";
import { runPaths } from "../../shared/ledger/directory.ts";
import { LedgerReader } from "../../shared/ledger/ledger.ts";
import { isOfKind } from "../../shared/run/kind.ts";
import type { Asked } from "../../shared/sandbox/choose.ts";
import { readState } from "../io/summary.ts";
import { openRerun } from "../run/rerun.ts";

export interface Recheck {
  claim: string;
  node: string;
  recorded: string;
  now: string;
}

export async function recheck(dir: string, asked: Asked | undefined): Promise<Recheck[]> {
  const run = readState(dir);
  if (!isOfKind(run, verify))
    throw new InputError(
      '--recheck is for verify runs. To measure a gain again, use "pawl champion --verify".',
    );
  using ledger = new LedgerReader(runPaths(dir).database);
  using rerun = await openRerun(run, dir, ledger.readBlob, asked);
  const rechecks: Recheck[] = [];
  for (const { id, content, verdict } of run.settled) {
    if (content?.kind !== "evidence" || !verdict || verdict.kind === "rejected") continue;
    const outcome = await rerun.step({ name: "test", nodeId: id });
    if (outcome.kind !== "tested") throw new Error(`a test gave ${outcome.kind}`);
    const { fault, reading } = outcome;
    const now = fault ? describeFault(fault) : (reading.reason ?? reading.result);
    rechecks.push({
      claim: content.claim,
      node: id,
      recorded: verdict.kind,
      now: oneLine(now, 1_000),
    });
  }
  return rechecks;
}
