import type { KindName } from "../shared/events/records.ts";
import type { Kind } from "../shared/run/kind.ts";
import { explore } from "./explore/index.ts";
import { optimize } from "./optimize/index.ts";
import { verify } from "./verify/index.ts";

export const kinds: Record<KindName, Kind> = { optimize, verify, explore };
