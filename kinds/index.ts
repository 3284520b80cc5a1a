/** Every kind of run. A run file that names no kind is of the first. */
import type { Kind } from "../shared/run/kind.ts";
import { explore } from "./explore/index.ts";
import { optimize } from "./optimize/index.ts";
import { verify } from "./verify/index.ts";

export const kinds = [optimize, verify, explore] as const satisfies Kind[];
