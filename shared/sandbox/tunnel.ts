/**
 * A way out of a sandbox that has no network and shares no path: the command's own stdin and stdout.
 * tunnel.cjs is the other end. A frame is an id and a length, 4 bytes each, and then that many bytes.
 * Id 0 is what the program prints. Any other is a connection, which an empty frame opens and another
 * closes. (Node's HTTP/2 could do this, but over plain streams it crashes when closed in mid-write.)
 */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Duplex, PassThrough, type Readable, type Writable } from "node:stream";

const HEADER_BYTES = 8;
const MOST_FRAME_BYTES = 2 ** 20;
const MOST_CONNECTIONS = 256;
/** Over all connections. There is no flow control, so one that gets this far ahead is closed. */
const MOST_UNREAD_BYTES = 64 * 2 ** 20;

const script = readFileSync(join(import.meta.dirname, "tunnel.cjs"), "utf8");

/** Node can hang for ever in `process.exit` while one of its threads is compiling, so it has none. */
export function behindTunnel(argv: readonly string[]): string[] {
  return ["node", "--single-threaded", "--input-type=commonjs", "--eval", script, "--", ...argv];
}

/**
 * Gives `accept` each connection, and returns what the program behind the tunnel prints. The other
 * end is not trusted, and no frame can name a destination.
 */
export function openTunnel(
  stdin: Writable,
  stdout: Readable,
  accept: (connection: Duplex) => void,
): Readable {
  const printed = new PassThrough();
  const connections = new Map<number, Duplex>();
  let lastId = 0;
  // A broken tunnel shows in how its command ends.
  stdin.on("error", () => {});

  const receive = (id: number, bytes: Buffer): void => {
    if (id === 0) return void printed.write(bytes);
    if (id > lastId) {
      lastId = id;
      const opened = connectionOver(stdin, id);
      if (connections.size >= MOST_CONNECTIONS) return void opened.destroy();
      connections.set(id, opened);
      accept(opened.on("close", () => connections.delete(id)));
      return;
    }
    const unreadBytes = connections.values().reduce((sum, each) => sum + each.readableLength, 0);
    if (bytes.length === 0 || unreadBytes > MOST_UNREAD_BYTES) connections.get(id)?.destroy();
    else connections.get(id)?.push(bytes);
  };

  const close = (): void => {
    stdout.off("data", read);
    for (const connection of connections.values()) connection.destroy();
    stdin.end();
    printed.end();
  };

  let unread: Buffer = Buffer.alloc(0);
  const read = (chunk: Buffer): void => {
    unread = Buffer.concat([unread, chunk]);
    while (unread.length >= HEADER_BYTES) {
      const length = unread.readUInt32BE(4);
      if (length > MOST_FRAME_BYTES || stdin.writableLength > MOST_UNREAD_BYTES)
        return void close();
      if (unread.length < HEADER_BYTES + length) return;
      receive(unread.readUInt32BE(0), unread.subarray(HEADER_BYTES, HEADER_BYTES + length));
      unread = unread.subarray(HEADER_BYTES + length);
    }
  };
  stdout.on("data", read).once("close", close);
  return printed;
}

function connectionOver(stdin: Writable, id: number): Duplex {
  const send = (bytes: Buffer, sent = (): void => {}): void => {
    const header = Buffer.alloc(HEADER_BYTES);
    header.writeUInt32BE(id, 0);
    header.writeUInt32BE(bytes.length, 4);
    if (stdin.writable) stdin.write(Buffer.concat([header, bytes]), () => sent());
    else sent();
  };
  return new Duplex({
    read() {},
    write: (bytes: Buffer, _, done) => (bytes.length > 0 ? send(bytes, done) : done()),
    destroy(_, done) {
      send(Buffer.alloc(0));
      done(null);
    },
  }).on("finish", function (this: Duplex) {
    this.destroy();
  });
}
