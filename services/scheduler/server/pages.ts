/** The dashboard, for this scheduler's runs and behind its own tokens. */

import type { Hono } from "hono";
import { type Tokens, tokenRole } from "../../../shared/fleet/tokens.ts";
import { site } from "../../../shared/page/site.ts";
import type { Kind } from "../../../shared/run/kind.ts";
import { submitDecision } from "../decisions.ts";
import { readSteeringFile, writeSteering } from "../steering.ts";

export function pages(kinds: readonly Kind[], runsDir: string, tokens: Tokens): Hono {
  return site({
    kinds,
    runsDir,
    isFleet: true,
    roleOf(token) {
      const role = tokenRole(tokens, token, undefined);
      return role === "operator" || role === "viewer" ? role : undefined;
    },
    steering: readSteeringFile,
    steer: (dir, text) => writeSteering(dir, text, false),
    decide: (dir, nodeId, decision, state) =>
      void submitDecision(dir, () => state, { nodeId, decision }),
  });
}
