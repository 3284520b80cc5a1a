/**
 * What a run's set-up and builds have made. The ledger names these trees and does not hold them: they
 * can be far larger than all else, and most are of no use once their candidate has lost.
 */

import { existsSync } from "node:fs";
import { LRUCache } from "lru-cache";
import { BlobStore } from "../base/blob-store.ts";
import {
  type Files,
  fileHash,
  filterFiles,
  type ReadBlob,
  StoredFile,
  sha256,
} from "../base/files.ts";
import { fromManifest, openTree } from "../base/trees.ts";
import { runPaths } from "./directory.ts";

export class Artifacts implements Disposable {
  readonly #path: string;
  readonly #readLedger: ReadBlob;
  readonly #readOnly: boolean;
  readonly #trees = new LRUCache<string, Files>({ max: 8 });
  #store: BlobStore | undefined;

  constructor(runDir: string, readLedger: ReadBlob, { readOnly = false } = {}) {
    this.#path = runPaths(runDir).artifacts;
    this.#readLedger = readLedger;
    this.#readOnly = readOnly;
    this.#store = existsSync(this.#path) ? this.store : undefined;
  }

  /** The file is made on first need. */
  get store(): BlobStore {
    this.#store ??= new BlobStore(this.#path, { readOnly: this.#readOnly });
    return this.#store;
  }

  /** Any tree of the run, whether it is here or in the ledger. */
  openTree(tree: string): Files {
    if (!this.#store?.has(tree)) return openTree(tree, this.#readLedger);
    const files = this.#trees.get(tree) ?? fromManifest(this.#store.read(tree), this.#store);
    this.#trees.set(tree, files);
    return files;
  }

  /** Any blob of the run, such as the manifest of a tree. */
  readBlob(hash: string): Buffer {
    return this.#store?.has(hash) ? this.#store.read(hash) : this.#readLedger(hash);
  }

  /** Starts to take in a tree that an attempt has made. Resolves with those of its files that have yet to come. */
  async expect(attemptId: string, manifest: Buffer): Promise<Files> {
    const { store } = this;
    const tree = sha256(manifest);
    const files = fromManifest(manifest, store);
    store.hold(`${attemptId} ${tree}`, [tree, ...files.values().map(fileHash)]);
    await store.add([manifest]);
    store.checkHas(new Map([[tree, new StoredFile("file", tree, store)]]));
    this.#trees.set(tree, files);
    return filterFiles(files, (_, file) => !store.has(fileHash(file)));
  }

  prune(isNeeded: (attemptId: string, tree: string) => boolean): void {
    for (const name of this.#store?.holders() ?? []) {
      const [attemptId = "", tree = ""] = name.split(" ");
      if (!isNeeded(attemptId, tree)) this.store.release(name);
    }
  }

  [Symbol.dispose](): void {
    this.#store?.[Symbol.dispose]();
  }
}
