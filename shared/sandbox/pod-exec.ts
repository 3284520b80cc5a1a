/**
 * A shell script run in a pod. Kubernetes drops output that is still in transit when a process exits,
 * and reports success all the same. So the shell ends each stream with a mark, and exits only once its
 * input is closed, which Pawl does when it has both marks. A forged mark cannot end a command.
 */
import { randomBytes } from "node:crypto";
import { PassThrough, type Readable, Transform, Writable } from "node:stream";
import { Exec, type KubeConfig, type V1Status } from "@kubernetes/client-node";
import { CONTAINER } from "./pod-manifest.ts";

export interface Execution {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Rejects if the script could not be started, or the connection ended before it did. */
  exited: Promise<number>;
  /** Leaves the script running. */
  hangUp(): void;
}

/** What is used of a `ws` WebSocket, for which the client brings no types. */
interface Socket {
  protocol: string;
  send(bytes: Buffer, sent: () => void): void;
  ping(): void;
  terminate(): void;
  once(event: "close", listener: () => void): void;
}

const CONNECT_MS = 60_000;
/** A load balancer drops a connection that has been silent for a minute or so. */
const PING_MS = 20_000;
const FRAME_BYTES = 256 * 1024;
const STDIN_CHANNEL = Buffer.of(0);
/** The first in which an input can be closed. */
const PROTOCOL = "v5.channel.k8s.io";

export async function execute(
  config: KubeConfig,
  { namespace, name }: { namespace: string; name: string },
  script: string,
): Promise<Execution> {
  const mark = `\x01${randomBytes(16).toString("hex")}`;
  const farewell = `printf ${mark} && printf ${mark} >&2 && cat >/dev/null`;
  const argv = ["sh", "-c", `trap '${farewell}' EXIT\n${script}`];
  let markCount = 0;
  const onMark = (): unknown => ++markCount === 2 && stdin.end();
  const [stdout, stderr] = [upToMark(mark, onMark), upToMark(mark, onMark)];

  const { promise: exited, resolve, reject } = Promise.withResolvers<number>();
  // A caller that has hung up no longer waits for it.
  exited.catch(() => {});
  const onStatus = (status: V1Status): void => {
    const code = status.details?.causes?.find(({ reason }) => reason === "ExitCode")?.message;
    if (status.status === "Success" || code) resolve(Number(code ?? 0));
    else reject(new Error(`cannot run a command in the pod ${name}: ${status.message}`));
  };

  // The client would send each write as one frame, and at once. The server limits a frame's size, and
  // writers need to be held back, so the client is left only the closing of the input.
  const closer = new PassThrough();
  const stdin = new Writable({
    write: (bytes: Buffer, _, done) => sendInFrames(socket, bytes, done),
    final: (done) => closer.end(done),
  });
  const socket = await connected(
    new Exec(config).exec(
      namespace,
      name,
      CONTAINER,
      argv,
      stdout,
      stderr,
      closer,
      false,
      onStatus,
    ),
  );
  const pings = setInterval(() => socket.ping(), PING_MS);
  socket.once("close", () => {
    clearInterval(pings);
    stdout.end();
    stderr.end();
    reject(new Error(`lost the connection to the pod ${name}`));
  });
  return { stdin, stdout, stderr, exited, hangUp: () => socket.terminate() };
}

/** Passes on what comes before the mark. An end that may be the start of the mark waits for more. */
export function upToMark(text: string, onMark: () => void): Transform {
  const mark = Buffer.from(text);
  let held: Buffer | undefined = Buffer.alloc(0);
  return new Transform({
    transform(chunk: Buffer, _, done) {
      if (!held) return done();
      const bytes = Buffer.concat([held, chunk]);
      const at = bytes.indexOf(mark);
      if (at >= 0) {
        held = undefined;
        onMark();
        return done(null, bytes.subarray(0, at));
      }
      const tail = bytes.subarray(Math.max(0, bytes.lastIndexOf(mark.subarray(0, 1))));
      held = tail.equals(mark.subarray(0, tail.length)) ? tail : Buffer.alloc(0);
      done(null, bytes.subarray(0, bytes.length - held.length));
    },
    flush: (done) => done(null, held),
  });
}

function sendInFrames(socket: Socket, bytes: Buffer, done: () => void): void {
  const rest = bytes.subarray(FRAME_BYTES);
  socket.send(Buffer.concat([STDIN_CHANNEL, bytes.subarray(0, FRAME_BYTES)]), () =>
    rest.length > 0 ? sendInFrames(socket, rest, done) : done(),
  );
}

async function connected(connecting: Promise<Socket>): Promise<Socket> {
  const { promise: late, reject } = Promise.withResolvers<never>();
  using _timer = setTimeout(() => {
    reject(new Error(`no answer in ${CONNECT_MS / 1000} s`));
    connecting.then((socket) => socket.terminate()).catch(() => {});
  }, CONNECT_MS);
  const socket = await Promise.race([connecting, late]);
  if (socket.protocol === PROTOCOL) return socket;
  socket.terminate();
  throw new Error(`the server does not speak ${PROTOCOL}. Use Kubernetes 1.30 or newer`);
}
