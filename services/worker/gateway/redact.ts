/** A vendor may quote a key in an error. It must reach no agent, log or ledger. */

/** A local server's stand-in for a key, such as "ollama", is an ordinary word. */
const SHORTEST_SECRET = 8;

export function redact(text: string, secrets: readonly string[]): string {
  return secrets
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .reduce((clean, secret) => clean.replaceAll(secret, "[key]"), text);
}

/** Lines pass whole, so that no secret is split in two. */
export function redactor(secrets: readonly string[]): TransformStream<Uint8Array, Uint8Array> {
  let held = "";
  const bytesOf = (text: string): Buffer => Buffer.from(redact(text, secrets), "latin1");
  return new TransformStream({
    transform(chunk, controller) {
      const text = held + Buffer.from(chunk).toString("latin1");
      const end = text.lastIndexOf("\n") + 1;
      held = text.slice(end);
      if (end > 0) controller.enqueue(bytesOf(text.slice(0, end)));
    },
    flush: (controller) => controller.enqueue(bytesOf(held)),
  });
}
