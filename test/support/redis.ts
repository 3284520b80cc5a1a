import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { freePort } from "../../bench/fleet/link.ts";
import { checkRedis } from "../../shared/queue/redis.ts";

/** A real Redis on loopback: in a container where Docker runs, else `redis-server`. */
export async function startRedis({ hasDocker }) {
  return hasDocker ? inContainer().catch(onHost) : onHost();
}

async function inContainer() {
  const { GenericContainer, Wait } = await import("testcontainers");
  const container = await new GenericContainer("redis:8")
    .withCommand(["redis-server", "--protected-mode", "no", "--save", ""])
    .withExposedPorts(6379)
    .withWaitStrategy(Wait.forLogMessage("Ready to accept connections"))
    .start();
  const answeringAt = async (host) => {
    const url = `redis://${host}:${container.getMappedPort(6379)}`;
    await checkRedis(url);
    return { url, origin: "redis:8, through testcontainers", stop: () => container.stop() };
  };
  // Wherever /.dockerenv exists, testcontainers names the bridge's gateway as the host, even if
  // the engine publishes its ports on loopback alone.
  return answeringAt("127.0.0.1")
    .catch(() => answeringAt(container.getHost()))
    .catch(async (error) => {
      await container.stop();
      throw error;
    });
}

async function onHost() {
  const port = await freePort();
  const server = spawn("redis-server", ["--bind", "127.0.0.1", "--port", `${port}`, "--save", ""]);
  await once(server, "spawn");
  for await (const line of createInterface(server.stdout)) {
    if (!line.includes("Ready to accept connections")) continue;
    server.stdout.resume();
    return { url: `redis://127.0.0.1:${port}`, origin: "redis-server", stop: () => server.kill() };
  }
  throw new Error("redis-server did not start");
}
