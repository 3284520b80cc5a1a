/** How an operator ends a run early. `stop` waits for the open model calls, and `stop-now` does not. */
import { z } from "zod";

export const Halt = z.enum(["pause", "stop", "stop-now"]);
export type Halt = z.infer<typeof Halt>;
