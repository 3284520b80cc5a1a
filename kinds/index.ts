import { explore } from "./explore/explore.ts";
import type { Kind } from "../shared/run/kind.ts";
import { optimize } from "./optimize/optimize.ts";
import type { KindName } from "../shared/events/records.ts";
import { verify } from "./verify/verify.ts";

export const kinds: Record<KindName, Kind> = { optimize, verify, explore };
