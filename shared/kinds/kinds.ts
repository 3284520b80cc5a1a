import { explore } from "./explore/explore.ts";
import type { Kind } from "./kind.ts";
import { optimize } from "./optimize/optimize.ts";
import type { KindName } from "./schemas.ts";
import { verify } from "./verify/verify.ts";

export const kinds: Record<KindName, Kind> = { optimize, verify, explore };
