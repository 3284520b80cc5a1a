/** The blobs that a fleet's service has on its own disk, so that none has to travel twice. */
import { randomUUID } from "node:crypto";
import { BlobStore } from "../base/blob-store.ts";
import { type BlobSource, type Files, fileHash, filterFiles } from "../base/files.ts";
import { fromManifest } from "../base/trees.ts";

export class BlobCache {
  readonly store = new BlobStore();
  /** A tree's files may be copied into other maps, so only the collector can tell when none is in use. */
  readonly #unused = new FinalizationRegistry<string>((name) => this.store.release(name));

  /** The tree's files, which can be read once those in `lacking` have been added to the store. */
  open(manifest: Buffer): { files: Files; lacking: Files } {
    const { store } = this;
    const source: BlobSource = {
      size: (hash) => store.size(hash),
      parts: (hash) => store.parts(hash),
    };
    const files = fromManifest(manifest, source);
    const name = randomUUID();
    store.hold(name, files.values().map(fileHash));
    this.#unused.register(source, name);
    return { files, lacking: filterFiles(files, (_, file) => !store.has(fileHash(file))) };
  }
}
