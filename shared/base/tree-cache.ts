import { LRUCache } from "lru-cache";
import type { Files } from "./files.ts";

/** The few file trees that were used last. A tree never changes, so none goes stale. */
export class TreeCache {
  readonly #entries = new LRUCache<string, Files>({ max: 16 });

  async get(key: string, load: () => Promise<Files>): Promise<Files> {
    const files = this.#entries.get(key) ?? (await load());
    this.#entries.set(key, files);
    return files;
  }
}
