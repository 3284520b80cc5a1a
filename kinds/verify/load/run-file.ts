/** Loads and checks a `verify` run file, with its source and any claims. Nothing is spent. */

import { parse } from "node:path";
import { didYouMean, listed } from "../../../shared/base/text.ts";
import { keyPlaces, readCoders } from "../../../shared/config/coders.ts";
import type { LoadedRun, LoadOptions } from "../../../shared/config/loaded-run.ts";
import { readReviewer } from "../../../shared/config/reviewers.ts";
import { readSettings } from "../../../shared/config/settings.ts";
import type { Source } from "../../../shared/config/source.ts";
import { ROLES } from "../gate/gate.ts";
import type { Problem } from "../schemas/records.ts";
import { TRADES } from "../state/jobs.ts";
import { missionPlaces, readMission } from "./mission.ts";
import { freezeProblem } from "./problem.ts";
import { VerifyFile } from "./schema.ts";

export async function loadRunFile(
  source: Source,
  options: LoadOptions,
): Promise<LoadedRun<Problem>> {
  const isMission = source.peek("kind") === undefined;
  source.keepSpelling("source", "paper", "only");
  const file = isMission ? readMission(source) : source.parse(VerifyFile);
  const staff = readCoders(source, file, { unusedKeys: ["stronger_model"] });
  const { entries, coders } = staff;
  for (const [index, { strategy = [] }] of entries.entries()) {
    const odd = strategy.find((trade) => !TRADES.includes(trade));
    if (odd === undefined) continue;
    const text = `in a verify run it names the coder's jobs: ${listed(TRADES)}.`;
    throw source.fault(["coders", index, "strategy"], text + didYouMean(odd, TRADES));
  }
  const settings = {
    ...readSettings(source, file, coders, ["coder", ...ROLES], coders.length),
    reviewers: Object.fromEntries(
      ROLES.map((role) => [role, readReviewer(source, role, file.reviewers[role], staff)]),
    ),
  };
  const name = file.run_name ?? parse(source.path).name;
  // A script has a cue for each part, or else one list for the whole source.
  const isListedWhole = coders.some(
    ({ agent }) => agent.adapter === "scripted" && agent.cues?.includes("decompose"),
  );
  const { problem, blobs, notices } = await freezeProblem(
    source,
    file,
    { name, isListedWhole },
    options,
  );
  const reviewing = ROLES.map((role) => ({
    model: file.reviewers[role].model,
    key: ["reviewers", role],
  }));
  const keys = isMission
    ? missionPlaces(source, file)
    : keyPlaces(source, file, entries, reviewing);
  return {
    ...{ name, kind: "verify", problem, settings, problemDir: source.folder },
    blobs: [...blobs, ...staff.blobs],
    notices: [...source.notices, ...notices],
    places: { claims: source.where(["claims"]), ...keys },
  };
}
