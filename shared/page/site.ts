/**
 * The dashboard's routes, for `pawl dashboard` and for a scheduler. The token travels in a header
 * and never in a cookie, so a request that another site causes carries no authority.
 */

import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Context, Hono } from "hono";
import { z } from "zod";
import { InputError } from "../base/errors.ts";
import { Hash, sha256 } from "../base/files.ts";
import { Decision } from "../events/events.ts";
import { runPaths } from "../ledger/directory.ts";
import { decidable, isFinalApproval, undecided } from "../run/approvals.ts";
import type { Kind, RunState } from "../run/kind.ts";
import { contentSecurityPolicy } from "./frame.ts";
import { listPage, signInPage } from "./lobby.ts";
import { pageAt } from "./report.ts";
import { Runs } from "./runs.ts";
import type { Reading, Served } from "./view.ts";

export interface Host {
  kinds: readonly Kind[];
  runsDir: string;
  /** A fleet has no notes to promote a design into, and takes no token from a URL. */
  isFleet: boolean;
  roleOf(token: string): "operator" | "viewer" | undefined;
  steering(dir: string): string;
  steer(dir: string, text: string): void;
  decide(
    dir: string,
    nodeId: string,
    decision: Decision,
    state: RunState,
  ): Promise<unknown> | undefined;
}

const BODY_BYTES = 64 * 1024;
const HEADERS = {
  "content-security-policy": `${contentSecurityPolicy(true)}; frame-ancestors 'none'`,
  "x-frame-options": "DENY",
  "x-content-type-options": "nosniff",
  "cross-origin-resource-policy": "same-origin",
  "cross-origin-opener-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "cache-control": "no-store",
};

const Action = z.discriminatedUnion("action", [
  z.object({ action: z.literal("steer"), text: z.string().trim().min(1) }),
  z.object({ action: z.literal("pause") }),
  z.object({ action: z.literal("decide"), nodeId: Hash, decision: Decision }),
]);

class Refused extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function site(host: Host): Hono {
  const runs = new Runs(host.kinds, host.runsDir);
  const roleOf = ({ req }: Context): ReturnType<Host["roleOf"]> => {
    const inLink = host.isFleet || req.method !== "GET" ? undefined : req.query("token");
    return host.roleOf(req.header("authorization")?.replace(/^Bearer +/i, "") ?? inLink ?? "");
  };
  const signIn = ({ req }: Context, home: string): Response => {
    if (req.header("authorization")) throw new Refused(401, "that token is not accepted here.");
    return respond(signInPage(home, host.isFleet));
  };
  const dirOf = (name: string): string => {
    const dir = runs.find(name);
    if (!dir) throw new Refused(404, "there is no such run here.");
    return dir;
  };
  const app = new Hono();
  app.get("/", async (exchange) =>
    roleOf(exchange) ? respond(listPage(await runs.rows())) : signIn(exchange, "./"),
  );
  app.get("/runs/:name", async (exchange) => {
    const role = roleOf(exchange);
    if (!role) return signIn(exchange, "../");
    const dir = dirOf(exchange.req.param("name"));
    const reading = await runs.read(dir);
    const served = readServedState(host, dir, reading, role === "operator");
    const etag = `"${sha256(JSON.stringify([reading.chain, reading.isLive, served]))}"`;
    if (exchange.req.header("if-none-match") === etag)
      return new Response(null, { status: 304, headers: { ...HEADERS, etag } });
    return respond(pageAt(dir, reading, served), { etag });
  });
  app.post("/runs/:name", async (exchange) => {
    refuseOtherSites(exchange);
    const role = roleOf(exchange);
    if (!role) throw new Refused(401, "that token is not accepted here.");
    if (role !== "operator") throw new Refused(403, "a viewer's token can only look.");
    const dir = dirOf(exchange.req.param("name"));
    const action = await readAction(exchange);
    const message = await act(host, dir, await runs.read(dir), action);
    return Response.json({ message }, { headers: HEADERS });
  });
  app.onError((error) => {
    const status =
      error instanceof Refused ? error.status : error instanceof InputError ? 400 : 500;
    return Response.json({ error: error.message }, { status, headers: HEADERS });
  });
  return app;
}

function respond(page: string, more: Record<string, string> = {}): Response {
  const headers = { ...HEADERS, "content-type": "text/html; charset=utf-8", ...more };
  return new Response(page, { headers });
}

/** A proxy may rewrite the host, so the browser's own word on the matter comes first. */
function refuseOtherSites({ req }: Context): void {
  const [relation, origin] = [req.header("sec-fetch-site"), req.header("origin")];
  const isOwn = relation
    ? relation === "same-origin"
    : origin === undefined || URL.parse(origin)?.host === req.header("host");
  if (!isOwn) throw new Refused(403, "another site may not act on a run.");
}

async function readAction({ req }: Context): Promise<z.infer<typeof Action>> {
  if (!(Number(req.header("content-length") ?? Number.NaN) <= BODY_BYTES))
    throw new Refused(413, `send a Content-Length of at most ${BODY_BYTES}.`);
  const parsed = Action.safeParse(await req.json().catch(() => undefined));
  if (parsed.success) return parsed.data;
  throw new InputError(`the request is not valid:\n${z.prettifyError(parsed.error)}`);
}

/** Gives what the operator is told. */
async function act(
  host: Host,
  dir: string,
  { state, isLive }: Reading,
  asked: z.infer<typeof Action>,
): Promise<string> {
  if (asked.action === "steer") {
    host.steer(dir, asked.text);
    return `Coders will see this ${isLive ? "at their next iterations" : "when the run is resumed"}.`;
  }
  if (asked.action === "pause") {
    if (!isLive) throw new InputError("the run is not running.");
    writeFileSync(runPaths(dir).pause, "", { flush: true });
    return "Pausing once the iterations under way have finished.";
  }
  const { nodeId, decision } = asked;
  const node = decidable(state, decision).find(({ id }) => id === nodeId);
  if (!node) throw new InputError("that candidate does not await a decision.");
  if (host.isFleet && decision === "approved" && isFinalApproval(state, node))
    throw new InputError('approving writes to your notes. Use "pawl approve" where they are.');
  await host.decide(dir, nodeId, decision, state);
  return `#${node.number} is ${decision}.`;
}

function readServedState(host: Host, dir: string, { state }: Reading, mayAct: boolean): Served {
  const { inbox, pause } = runPaths(dir);
  let steering = state.steering.operator;
  try {
    steering = host.steering(dir);
  } catch (error) {
    // An editor may be halfway through saving the file.
    if (!(error instanceof InputError)) throw error;
  }
  const decisions = undecided(state).flatMap(({ id }) =>
    Decision.options
      .filter((word) => existsSync(join(inbox, `${id}.${word}`)))
      .map((word): [string, Decision] => [id, word]),
  );
  return { mayAct, isFleet: host.isFleet, steering, isPauseAsked: existsSync(pause), decisions };
}
