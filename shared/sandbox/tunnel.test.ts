/** Each end of a tunnel, given frames as the other end would seldom or never send them. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { setImmediate } from "node:timers/promises";
import * as fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { bytes, chunksOf, property, sizes } from "../../test/support/properties.ts";
import { behindTunnel, openTunnel } from "./tunnel.ts";

const frames = fc.array(
  fc.tuple(
    fc.nat(2),
    bytes.filter(({ length }) => length > 0),
  ),
  { maxLength: 6 },
);
property(
  "a tunnel sorts its frames by connection, in any chunks",
  [frames, sizes],
  async (all, lengths) => {
    const stream = [[1, ""], [2, ""], ...all].flatMap(([id, body]) => {
      const header = Buffer.alloc(8);
      header.writeUInt32BE(id, 0);
      header.writeUInt32BE(body.length, 4);
      return [header, Buffer.from(body)];
    });
    const stdout = new PassThrough();
    const ends = [];
    ends.push(
      openTunnel(new PassThrough().resume(), stdout, (connection) => ends.push(connection)),
    );
    for (const chunk of chunksOf(Buffer.concat(stream), lengths)) stdout.emit("data", chunk);
    const sent = (id) =>
      all.flatMap(([to, body]) => (to === id ? body.toString("hex") : [])).join("");
    expect(ends.map((end) => end.read()?.toString("hex") ?? "")).toEqual([0, 1, 2].map(sent));
  },
);

function frame(id, bytes = "") {
  const header = Buffer.alloc(8);
  header.writeUInt32BE(id, 0);
  header.writeUInt32BE(bytes.length, 4);
  return Buffer.concat([header, Buffer.from(bytes)]);
}

function tunnel() {
  const [stdin, stdout] = [new PassThrough().resume(), new PassThrough()];
  const connections = [];
  const printed = text(openTunnel(stdin, stdout, (connection) => connections.push(connection)));
  return { stdin, stdout, connections, printed };
}

test("frames may be split anywhere", async () => {
  const { stdout, printed } = tunnel();
  for (const byte of Buffer.concat([frame(0, "one "), frame(0, "two")]))
    stdout.write(Buffer.of(byte));
  stdout.end();
  expect(await printed).toBe("one two");
});

test("what is no frame closes the tunnel and its connections", async () => {
  const { stdin, stdout, connections, printed } = tunnel();
  stdout.write(Buffer.concat([frame(1), Buffer.from("plain text"), frame(0, "late")]));
  expect(await printed).toBe("");
  expect([stdin.writableEnded, connections[0].destroyed]).toEqual([true, true]);
});

test("connections are limited in number", async () => {
  const { stdout, connections, printed } = tunnel();
  for (let id = 1; id <= 300; id++) stdout.write(frame(id));
  stdout.end();
  await printed;
  expect(connections).toHaveLength(256);
});

test("a connection that sends far more than is read is closed, and the others go on", async () => {
  const { stdout, connections } = tunnel();
  stdout.write(Buffer.concat([frame(1), frame(2)]));
  await expect.poll(() => connections).toHaveLength(2);
  const megabyte = frame(1, Buffer.alloc(2 ** 20));
  for (let sent = 0; sent < 70; sent++) stdout.write(megabyte);
  await once(connections[0], "close");
  stdout.write(frame(2, "hello"));
  expect(String(await once(connections[1], "data"))).toBe("hello");
});

describe("the sandbox's end", () => {
  const ECHO = `const socket = net.connect(new URL(process.env.PAWL_GATEWAY).port, "127.0.0.1");
socket.setNoDelay().pipe(socket);`;
  const [, ...args] = behindTunnel([process.execPath, "--eval", ECHO]);
  let child = null;
  let connection = null;
  beforeAll(async () => {
    // It ends its whole process group when its input does, so it has one of its own.
    child = spawn(process.execPath, args, { detached: true });
    connection = await new Promise((accept) => openTunnel(child.stdin, child.stdout, accept));
  });
  afterAll(async () => {
    child.stdin.end();
    await once(child, "close");
  });

  const bodies = fc.array(bytes.filter((each) => each.length > 0));
  property("passes on every byte, in any chunks", [bodies, sizes], async (all, lengths) => {
    for (const chunk of chunksOf(Buffer.concat(all.map((body) => frame(1, body))), lengths)) {
      child.stdin.write(chunk);
      await setImmediate();
    }
    const sent = Buffer.concat(all);
    let echoed = Buffer.alloc(0);
    while (echoed.length < sent.length) {
      if (connection.readableLength === 0) await once(connection, "readable");
      echoed = Buffer.concat([echoed, connection.read() ?? Buffer.alloc(0)]);
    }
    expect(echoed.toString("hex")).toBe(sent.toString("hex"));
  });
});
