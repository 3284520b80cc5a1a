/** `audit`: the chain and, on request, the checks behind it. It changes nothing. */

import { plural } from "../../shared/base/text.ts";
import { audit as auditRun } from "../../shared/ledger/audit.ts";
import { isOwned } from "../../shared/ledger/directory.ts";
import type { Asked } from "../../shared/sandbox/choose.ts";
import type { Result } from "../io/output.ts";
import { openRun, type Where } from "../run/open.ts";

export async function audit(
  id: string,
  options: Where & { recheck?: boolean; sandbox?: Asked },
): Promise<Result> {
  using files = await (await openRun(id, options)).files();
  const { dir } = files;
  const { head, anchors, breaks } = await auditRun(dir, { isLive: isOwned(dir) });
  const isWhole = breaks.length === 0;
  const lines = breaks.map(({ record, message }) => `broken ${record}: ${message}`);
  if (isWhole)
    lines.push(
      `ok: ${plural(head.length, "event")}, ${plural(anchors, "anchor")}, head ${head.hash}`,
    );
  if (breaks[0]?.record === "mirror")
    lines.push('The database is sound: "pawl resume" rewrites the mirror from it.');

  // Nothing is run from a ledger that cannot be trusted.
  const rechecks =
    options.recheck && isWhole
      ? await (await import("./recheck.ts")).recheck(dir, options.sandbox)
      : undefined;
  const differing = rechecks?.filter(({ recorded, now }) => recorded !== now) ?? [];
  for (const { claim, recorded, now } of differing)
    lines.push(`DIFFERS: ${claim} was recorded as "${recorded}", and now: ${now}`);
  if (rechecks)
    lines.push(
      `rechecked: ${rechecks.length - differing.length} of ${plural(rechecks.length, "check")} gave the recorded result, and passed the controls`,
    );
  const ok = isWhole && differing.length === 0;
  return {
    json: { ok, events: head.length, head: head.hash, anchors, breaks, rechecks },
    lines,
    exitCode: ok ? 0 : 1,
  };
}
