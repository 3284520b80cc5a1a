import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { expect, test } from "vitest";
import { folder } from "../../test/support/project.ts";
import { BlobStore } from "./blob-store.ts";
import { sha256 } from "./files.ts";

const partsOf = (...texts) => texts.map((text) => Buffer.from(text));

test("a blob comes back whole, however it was divided, and is kept once", async () => {
  using store = new BlobStore();
  const hashes = await Promise.all(
    [partsOf("a", "", "bc"), partsOf("abc"), []].map((parts) => store.add(parts)),
  );
  expect(hashes).toEqual([sha256("abc"), sha256("abc"), sha256("")]);
  expect(hashes.map((hash) => [store.size(hash), `${store.read(hash)}`])).toEqual([
    [3, "abc"],
    [3, "abc"],
    [0, ""],
  ]);
});

test("a blob whose source fails halfway is not there", async () => {
  using store = new BlobStore();
  async function* broken() {
    yield Buffer.from("half");
    throw new Error("cut off");
  }
  await expect(store.add(broken())).rejects.toThrow("cut off");
  expect(store.has(sha256("half"))).toBe(false);
});

test("a blob goes when the last that held it is released", async () => {
  using store = new BlobStore();
  const [own, common] = [await store.add(partsOf("own")), await store.add(partsOf("common"))];
  store.hold("loser", [own, common]);
  store.hold("champion", [common]);
  store.release("loser");
  expect([store.has(own), store.has(common), store.holders()]).toEqual([false, true, ["champion"]]);
  store.release("champion");
  expect(store.has(common)).toBe(false);
});

test("bytes that were changed on disk are refused", async () => {
  const path = join(folder(), "blobs.db");
  {
    using store = new BlobStore(path);
    await store.add(partsOf("sound"));
  }
  {
    using database = new DatabaseSync(path);
    database.exec("UPDATE parts SET bytes = CAST('wound' AS BLOB)");
  }
  using store = new BlobStore(path, { readOnly: true });
  expect(() => store.read(sha256("sound"))).toThrow("does not match its hash");
});
