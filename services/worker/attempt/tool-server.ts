/** Where an agent that runs outside this process comes for service: HTTP, for its attempt alone. */
import { once } from "node:events";
import { mkdtempDisposableSync } from "node:fs";
import { createServer, type Server } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { errorMessage } from "../../../shared/base/errors.ts";

export interface ToolServer extends Disposable {
  socket: string;
}

export type Serve = (request: Request, path: string) => Promise<Response>;

const REQUEST_BYTES = 400 * 2 ** 20;

/** It listens nowhere. A sandbox's tunnel hands it each connection. */
export function createToolServer(serve: Serve): Server {
  const answer = async (request: Request): Promise<Response> => {
    if (Number(request.headers.get("content-length")) > REQUEST_BYTES)
      return new Response("too large", { status: 413 });
    return serve(request, new URL(request.url).pathname).catch(
      (error: unknown) => new Response(errorMessage(error), { status: 500 }),
    );
  };
  const listener = getRequestListener(answer, { overrideGlobalObjects: false });
  // An evaluation or a model can take longer than any timeout that a web server would have.
  return createServer(
    { requestTimeout: 0, headersTimeout: 0 },
    (incoming, outgoing) => void listener(incoming, outgoing),
  );
}

/** The folder around the socket is the user's alone, which keeps others out. */
export async function openToolServer(serve: Serve): Promise<ToolServer> {
  using stack = new DisposableStack();
  const socket = join(stack.use(mkdtempDisposableSync(join(tmpdir(), "pawl-"))).path, "socket");
  const server = createToolServer(serve);
  await once(server.listen(socket), "listening");
  stack.defer(() => server.close().closeAllConnections());
  const owned = stack.move();
  return { socket, [Symbol.dispose]: () => owned.dispose() };
}
