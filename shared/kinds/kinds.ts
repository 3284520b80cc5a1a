import type { DraftOf } from "../ledger/events.ts";
import type { Kind } from "./kind.ts";
import { optimize } from "./optimize/optimize.ts";

export const kinds: Record<DraftOf<"run.started">["kind"], Kind> = { optimize };
