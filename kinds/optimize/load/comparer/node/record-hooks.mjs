/** Node's loader runs this in a thread of its own, for ES modules. */
import { fileURLToPath } from "node:url";
import instrumenting from "./instrument.cjs";

export async function load(url, context, next) {
  const loaded = await next(url, context);
  if (!url.startsWith("file:") || !loaded.source || !loaded.format?.startsWith("module"))
    return loaded;
  const text = Buffer.from(loaded.source).toString();
  return { ...loaded, source: instrumenting.instrument(text, fileURLToPath(url)) };
}
