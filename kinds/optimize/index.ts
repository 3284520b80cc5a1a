/** The `optimize` kind: coders propose candidates, and the gate crowns those that prove better. */

import { z } from "zod";
import type { Kind } from "../../shared/run/kind.ts";
import { gate } from "./gate/index.ts";
import { planner } from "./planner/index.ts";
import { presenter } from "./presenter/index.ts";
import { Problem } from "./schemas/problem.ts";
import { Outcome, Verdict } from "./schemas/records.ts";
import { gain } from "./state/assess.ts";
import { foldState, startState } from "./state/fold.ts";
import type { Types } from "./state/state.ts";

export const optimize: Kind<Types> = {
  name: "optimize",
  schemas: { problem: Problem, content: z.never(), outcome: Outcome, verdict: Verdict },
  loader: async () => (await import("./load/index.ts")).loader,
  state: { start: startState, seeds: ({ trees }) => [trees.baseline], fold: foldState, gain },
  planner,
  gate,
  presenter: { ...presenter, page: async () => (await import("./page/page.ts")).optimizePage },
};
