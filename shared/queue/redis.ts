/** Connections to Redis. It holds nothing that cannot be made again, so an outage is only a wait. */
import { Redis } from "ioredis";
import { errorMessage, InputError } from "../base/errors.ts";

function parseRedisUrl(url: string): URL {
  const address = URL.parse(url);
  if (address && ["redis:", "rediss:"].includes(address.protocol)) return address;
  throw new InputError("--redis takes a URL such as redis://127.0.0.1:6379");
}

/** A password in the URL itself comes first. */
export function redisUrlWith(url: string, password: string | undefined): string {
  const address = parseRedisUrl(url);
  address.password ||= encodeURIComponent(password ?? "");
  return address.href;
}

/** Connects, or says why this Redis will not do. Resolves with the server's version. */
export async function checkRedis(url: string): Promise<string> {
  const address = parseRedisUrl(url);
  const client = new Redis(url, { lazyConnect: true, retryStrategy: null, commandTimeout: 5_000 });
  let cause: unknown;
  client.on("error", (error) => {
    cause ??= error;
  });
  const info = await client
    .connect()
    .then(() => client.info())
    .catch((error: unknown) => {
      const fix = "Start it or correct the URL; without --redis no server is needed.";
      throw new InputError(`Redis at ${address.host}: ${errorMessage(cause ?? error)}. ${fix}`);
    })
    .finally(() => client.disconnect());
  const policy = /^maxmemory_policy:(\S+)/m.exec(info)?.[1] ?? "noeviction";
  if (policy !== "noeviction") {
    const fix = "Run: redis-cli config set maxmemory-policy noeviction";
    throw new InputError(`Redis at ${address.host} may evict jobs (policy ${policy}). ${fix}`);
  }
  return /^redis_version:(\S+)/m.exec(info)?.[1] ?? "unknown";
}

/** Never gives up. `say` hears when Redis goes and when it comes back. */
export function connectRedis(url: string, say: (line: string) => void): Redis {
  const connection = new Redis(url, {
    maxRetriesPerRequest: null,
    retryStrategy: (tries) => Math.min(tries * 100, 1_000),
  });
  const announceOutage = (error?: Error): void => {
    connection.off("error", announceOutage).off("reconnecting", announceSilence);
    say(
      `! Redis is not answering${error?.message ? ` (${error.message})` : ""}; work waits for it`,
    );
    connection.once("ready", () => {
      say("  Redis is back");
      listen();
    });
  };
  const announceSilence = (): void => announceOutage();
  const listen = (): Redis =>
    connection.on("error", announceOutage).on("reconnecting", announceSilence);
  return listen().on("error", () => {});
}
