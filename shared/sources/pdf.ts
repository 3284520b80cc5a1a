/** The text of PDFs. The parser has a thread of its own, so that it can be stopped and holds nothing up. */
import { on } from "node:events";
import { extname } from "node:path";
import { Worker } from "node:worker_threads";
import { hasCode } from "../base/errors.ts";
import { acquireLimits } from "./limits.ts";

/** A fault completes a sentence that begins with the file's name, and gives the fix. */
export type Reading = { text: string } | { fault: string };

/** One reading for each PDF, in order. */
export async function readPdfs(
  pdfs: Buffer[],
  signal: AbortSignal,
  timeoutMs: number = acquireLimits.pdf.timeoutMs,
): Promise<Reading[]> {
  if (pdfs.length === 0) return [];
  const deadline = AbortSignal.timeout(timeoutMs);
  const thread = new Worker(new URL(`pdf-thread${extname(import.meta.url)}`, import.meta.url), {
    workerData: pdfs,
    execArgv: [],
    env: {},
    resourceLimits: { maxOldGenerationSizeMb: acquireLimits.pdf.heapMiB },
  });
  const readings: Reading[] = [];
  try {
    const messages = on(thread, "message", { signal: AbortSignal.any([signal, deadline]) });
    for await (const [reading] of messages) {
      if (readings.push(reading) === pdfs.length) break;
    }
    return readings;
  } catch (error) {
    signal.throwIfAborted();
    if (!deadline.aborted && !hasCode(error, "ERR_WORKER_OUT_OF_MEMORY")) throw error;
    const bound = deadline.aborted ? `${timeoutMs / 1000} seconds` : "the memory allowed";
    const fault = `could not be read within ${bound}. Give fewer pages, or their text.`;
    return pdfs.map((_, index) => readings[index] ?? { fault });
  } finally {
    await thread.terminate();
  }
}
