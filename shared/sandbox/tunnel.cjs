// Runs inside a sandbox, as `node --eval <this> PROGRAM ARG...`. It passes connections to a loopback
// port, and what the program prints, over its own stdin and stdout. tunnel.ts describes the frames.
const { spawn } = require("node:child_process");
const { writeFileSync } = require("node:fs");
const { createServer } = require("node:net");
const { constants } = require("node:os");

const LINGER_MS = 250;
// An empty frame of output, so that no write ends in what a pod's stream would hold back as a mark.
const PADDING = Buffer.alloc(8);
const sockets = new Map();
let lastId = 0;

// With Pawl gone there is nobody to end this.
const giveUp = () => process.kill(0, "SIGKILL");

// The write blocks, which holds back whatever prints or sends too fast.
function send(id, bytes = Buffer.alloc(0)) {
  const header = Buffer.alloc(8);
  header.writeUInt32BE(id, 0);
  header.writeUInt32BE(bytes.length, 4);
  try {
    writeFileSync(1, Buffer.concat([header, bytes, PADDING]));
  } catch {
    giveUp();
  }
}

let unread = Buffer.alloc(0);
process.stdin.on("error", giveUp).on("end", giveUp);
process.stdin.on("data", (chunk) => {
  unread = Buffer.concat([unread, chunk]);
  while (unread.length >= 8 && unread.length >= 8 + unread.readUInt32BE(4)) {
    const socket = sockets.get(unread.readUInt32BE(0));
    const bytes = unread.subarray(8, 8 + unread.readUInt32BE(4));
    unread = unread.subarray(8 + bytes.length);
    if (bytes.length > 0) socket?.write(bytes);
    else socket?.end();
  }
});

const server = createServer({ noDelay: true }, (socket) => {
  const id = ++lastId;
  sockets.set(id, socket);
  send(id);
  socket.on("data", (bytes) => send(id, bytes)).on("error", () => {});
  socket.on("close", () => sockets.delete(id) && send(id));
});

// Only a sandbox that shares the host's loopback chooses the port.
server.listen(Number(process.env.PAWL_TUNNEL_PORT ?? 0), "127.0.0.1", () => {
  const [program, ...args] = process.argv.slice(1);
  const env = { ...process.env, PAWL_GATEWAY: `http://127.0.0.1:${server.address().port}` };
  const child = spawn(program, args, { env, stdio: ["ignore", "pipe", "inherit"] });
  child.stdout.on("data", (bytes) => send(0, bytes));
  child.on("error", (error) => {
    console.error(error.message);
    process.exit(127);
  });
  child.on("exit", (code, signal) => {
    const exit = () => process.exit(code ?? 128 + constants.signals[signal]);
    child.on("close", exit);
    // Something that it started may hold its stdout open. What is in the pipe is read first.
    setTimeout(() => setImmediate(exit), LINGER_MS);
  });
});
