import type { Files } from "./files.ts";

const CAPACITY = 16;

/** The few file trees that were used last. A tree never changes, so none goes stale. */
export class TreeCache {
  readonly #entries = new Map<string, Files>();

  async get(key: string, load: () => Promise<Files>): Promise<Files> {
    const files = this.#entries.get(key) ?? (await load());
    this.#entries.delete(key);
    this.#entries.set(key, files);
    const [oldest = ""] = this.#entries.keys();
    if (this.#entries.size > CAPACITY) this.#entries.delete(oldest);
    return files;
  }
}
