/** How an `optimize` run is shown. */

import { describePlays } from "../../../shared/run/bandit.ts";
import type { Presenter } from "../../../shared/run/kind.ts";
import { findResult, type Types } from "../state/state.ts";
import { digest, searchFacts } from "./digest.ts";
import { news } from "./news.ts";
import { facts, headline, summary } from "./result.ts";
import { progress, tell } from "./wording.ts";

export const presenter: Presenter<Types> = {
  noun: "candidate",
  tell,
  progress,
  summary,
  facts: (run) => [...facts(run), ...searchFacts(run)],
  headline,
  result: { node: (run) => findResult(run)?.node },
  news,
  digest: (run) => [["Strategies", describePlays(run.kindState.strategies)], ...digest(run)],
};
