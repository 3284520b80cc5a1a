/** A Docker sandbox against servers that this test starts, and that other containers do reach. */

import { once } from "node:events";
import { createServer } from "node:http";
import Docker from "dockerode";
import { GenericContainer, Wait } from "testcontainers";
import { expect, onTestFinished, test } from "vitest";
import { defaultImage } from "../../shared/sandbox/docker-image.ts";
import { suite } from "../support/components.ts";
import { open } from "../support/sandbox-contract.ts";

/** Prints what came of connecting to each `host:port`. */
const CONNECT = `
const connect = (address) => new Promise((resolve) => {
  const [host, port] = address.split(":");
  net.connect(port, host, () => resolve("reached")).on("error", (error) => resolve(error.code));
});
Promise.all(process.argv.slice(1).map(connect)).then((all) => {
  console.log(all.join(" "));
  process.exit();
});`;

const connectTo = (...addresses) => ["node", "-e", CONNECT, ...addresses];

const NEIGHBOUR = `
const server = net.createServer((socket) => socket.end()).listen(7000, () =>
  net.connect(7000, "127.0.0.1", () => console.log(process.env.PAWL_GATEWAY)));`;

async function start(container) {
  const started = await container.start();
  onTestFinished(() => started.stop());
  return started;
}

suite("a Docker sandbox's network", ["docker"], () => {
  test("reaches its own tunnel, and not Redis, the host, or another sandbox or its tunnel", async () => {
    const redis = await start(
      new GenericContainer("redis:8")
        .withCommand(["redis-server", "--protected-mode", "no", "--save", ""])
        .withWaitStrategy(Wait.forLogMessage("Ready to accept connections")),
    );
    const { bridge } = (await new Docker().getContainer(redis.getId()).inspect()).NetworkSettings
      .Networks;
    const server = createServer().listen(0);
    await once(server, "listening");
    onTestFinished(() => void server.close());
    const { port } = server.address();
    const outside = [`${bridge.IPAddress}:6379`, `${bridge.Gateway}:${port}`];

    const control = await start(new GenericContainer(defaultImage).withCommand(["sleep", "600"]));
    expect((await control.exec(connectTo(...outside))).stdout).toBe("reached reached\n");

    const arrivals = [];
    const tunnelOf = (name) => (connection) => arrivals.push(name) && connection.end();
    const abort = new AbortController();
    const listening = Promise.withResolvers();
    const serving = (await open("docker")).exec(["node", "-e", NEIGHBOUR], {
      signal: abort.signal,
      tunnel: tunnelOf("neighbour"),
      onOutput: (_, chunk) => listening.resolve(new URL(String(chunk)).host),
    });
    const neighbour = ["127.0.0.1:7000", await listening.promise];

    const { exec } = await open("docker");
    const ran = await exec(connectTo(...outside, `127.0.0.1:${port}`, ...neighbour));
    expect(ran.stdout).toBe("ENETUNREACH ENETUNREACH ECONNREFUSED ECONNREFUSED ECONNREFUSED\n");
    const behindTunnel = await exec(
      [
        "sh",
        "-c",
        'exec "$@" "$(echo "$PAWL_GATEWAY" | cut -d/ -f3)"',
        "sh",
        ...connectTo(...outside),
      ],
      { tunnel: tunnelOf("own") },
    );
    expect(behindTunnel.stdout).toBe("ENETUNREACH ENETUNREACH reached\n");
    expect(arrivals).toEqual(["own"]);

    abort.abort(new Error("enough"));
    await expect(serving).rejects.toThrow("enough");
  });
});
