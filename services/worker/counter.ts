/** Where an agent that runs outside this process comes for service: HTTP, on a socket of its attempt's own. */
import { once } from "node:events";
import { chmodSync, mkdirSync, mkdtempDisposableSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { messageOf } from "../../shared/errors.ts";

export interface Counter extends Disposable {
  /** Holds the socket and nothing else, so it can be mounted into a sandbox. */
  folder: string;
  socket: string;
}

const REQUEST_BYTES = 400 * 2 ** 20;

/** The folder around the socket's is the user's alone. That keeps others out, and lets a container's user in. */
export async function openCounter(
  serve: (request: Request, path: string) => Promise<Response>,
): Promise<Counter> {
  using stack = new DisposableStack();
  const folder = join(stack.use(mkdtempDisposableSync(join(tmpdir(), "pawl-"))).path, "s");
  const socket = join(folder, "socket");
  const answer = async (request: Request): Promise<Response> => {
    if (Number(request.headers.get("content-length")) > REQUEST_BYTES)
      return new Response("too large", { status: 413 });
    return serve(request, new URL(request.url).pathname).catch(
      (error: unknown) => new Response(messageOf(error), { status: 500 }),
    );
  };
  const listener = getRequestListener(answer, { overrideGlobalObjects: false });
  // An evaluation or a model can take longer than any timeout that a web server would have.
  const server = createServer(
    { requestTimeout: 0, headersTimeout: 0 },
    (incoming, outgoing) => void listener(incoming, outgoing),
  );
  mkdirSync(folder);
  await once(server.listen(socket), "listening");
  stack.defer(() => server.close().closeAllConnections());
  chmodSync(folder, 0o755);
  chmodSync(socket, 0o777);
  const owned = stack.move();
  return { folder, socket, [Symbol.dispose]: () => owned.dispose() };
}
