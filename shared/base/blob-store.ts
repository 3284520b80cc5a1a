/** Blobs of any size in one SQLite file, written and read in parts. Each is kept while something holds it. */
import { createHash, randomUUID } from "node:crypto";
import { backup, DatabaseSync, type StatementSync } from "node:sqlite";
import { type BlobSource, type Files, fileHash, fileParts } from "./files.ts";
import { pacer } from "./pace.ts";

export const PART_BYTES = 2 ** 20;

/** A blob is whole once it has a size. Its parts are filed under its row's id, which is known before its hash. */
const SCHEMA = `
  PRAGMA auto_vacuum = FULL;
  PRAGMA journal_mode = WAL;
  PRAGMA journal_size_limit = ${8 * PART_BYTES};
  CREATE TABLE IF NOT EXISTS blobs (id INTEGER PRIMARY KEY, hash TEXT NOT NULL UNIQUE, size INTEGER);
  CREATE TABLE IF NOT EXISTS parts (blob INTEGER, number INTEGER, bytes BLOB, PRIMARY KEY (blob, number));
  CREATE TABLE IF NOT EXISTS holders (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
  CREATE TABLE IF NOT EXISTS holds (holder INTEGER, hash TEXT, PRIMARY KEY (holder, hash)) WITHOUT ROWID;
  CREATE TRIGGER IF NOT EXISTS parts_go AFTER DELETE ON blobs
    BEGIN DELETE FROM parts WHERE blob = old.id; END;
  DELETE FROM blobs WHERE size IS NULL;`;

const LOST = "some files could not be stored, perhaps because the disk is full";

export class BlobStore implements BlobSource, Disposable {
  readonly #database: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();

  /** With no path, it is a temporary file that no other process can see, and that ends with this one. */
  constructor(path = "", { readOnly = false } = {}) {
    this.#database = new DatabaseSync(path, { readOnly, timeout: 5_000 });
    if (!readOnly) this.#database.exec(SCHEMA);
  }

  has(hash: string): boolean {
    return this.#find(hash) !== undefined;
  }

  size(hash: string): number {
    return this.#mustFind(hash).size;
  }

  *parts(hash: string): Iterable<Buffer> {
    const { id, size } = this.#mustFind(hash);
    const digest = createHash("sha256");
    for (let [number, left] = [0, size]; left > 0; number++) {
      const select = this.#sql("SELECT bytes FROM parts WHERE blob = ? AND number = ?");
      const bytes = select.get(id, number)?.bytes;
      if (!(bytes instanceof Uint8Array)) throw new Error(`blob ${hash} is cut short`);
      left -= bytes.length;
      digest.update(bytes);
      if (left <= 0 && digest.digest("hex") !== hash)
        throw new Error(`blob ${hash} does not match its hash`);
      yield Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
    }
  }

  read(hash: string): Buffer {
    return Buffer.concat([...this.parts(hash)]);
  }

  /** Resolves with the blob's hash. */
  async add(parts: Iterable<Buffer> | AsyncIterable<Buffer>): Promise<string> {
    const name = randomUUID();
    const id = this.#write("INSERT INTO blobs (hash) VALUES (?)", name);
    const digest = createHash("sha256");
    const pace = pacer();
    let [number, size] = [0, 0];
    try {
      for await (const bytes of parts) {
        if (bytes.length > 0)
          this.#write("INSERT INTO parts VALUES (?, ?, ?)", id, number++, bytes);
        digest.update(bytes);
        size += bytes.length;
        await pace();
      }
      const count = this.#sql("SELECT count(*) AS count FROM parts WHERE blob = ?").get(id)?.count;
      if (count !== number) throw new Error(LOST);
      const hash = digest.digest("hex");
      this.#write("UPDATE OR IGNORE blobs SET hash = ?, size = ? WHERE hash = ?", hash, size, name);
      return hash;
    } finally {
      this.#write("DELETE FROM blobs WHERE hash = ?", name);
    }
  }

  /** Those that it already has are not read. */
  async addFiles(files: Files): Promise<void> {
    const pace = pacer();
    for (const file of files.values()) {
      if (!this.has(fileHash(file))) await this.add(fileParts(file));
      await pace();
    }
  }

  /** Commits, and throws if any of these files was lost on its way to the disk. */
  checkHas(files: Files): void {
    this.commit();
    if (!files.values().every((file) => this.has(fileHash(file)))) throw new Error(LOST);
  }

  /** Keeps these blobs, which need not have arrived yet, until `name` is released. */
  hold(name: string, hashes: Iterable<string>): void {
    if (this.#sql("SELECT 1 FROM holders WHERE name = ?").get(name)) return;
    const id = this.#write("INSERT INTO holders (name) VALUES (?)", name);
    for (const hash of hashes) this.#write("INSERT OR IGNORE INTO holds VALUES (?, ?)", id, hash);
  }

  holders(): string[] {
    return this.#sql("SELECT name FROM holders")
      .all()
      .map(({ name }) => String(name));
  }

  /** Deletes the blobs that nothing else holds. */
  release(name: string): void {
    const id = Number(this.#sql("SELECT id FROM holders WHERE name = ?").get(name)?.id ?? -1);
    this.#write("DELETE FROM holders WHERE id = ?", id);
    this.#write(
      `DELETE FROM blobs WHERE hash IN (SELECT hash FROM holds WHERE holder = ?) AND NOT EXISTS
       (SELECT 1 FROM holders CROSS JOIN holds ON holder = holders.id AND holds.hash = blobs.hash)`,
      id,
    );
    this.#write("DELETE FROM holds WHERE holder = ?", id);
  }

  /** Puts all that has been written on disk. That also happens by itself, in the event loop's next turn. */
  commit(): void {
    if (this.#database.isOpen && this.#database.isTransaction) this.#database.exec("COMMIT");
  }

  async copyTo(path: string): Promise<void> {
    await backup(this.#database, path, { rate: 2 ** 31 - 1 });
    using copy = new DatabaseSync(path);
    copy.exec("PRAGMA journal_mode = DELETE");
  }

  #find(hash: string): { id: number; size: number } | undefined {
    const row = this.#sql("SELECT id, size FROM blobs WHERE hash = ?").get(hash);
    return row && { id: Number(row.id), size: Number(row.size) };
  }

  #mustFind(hash: string): { id: number; size: number } {
    const found = this.#find(hash);
    if (!found) throw new Error(`blob ${hash} is missing`);
    return found;
  }

  /** Gives the id of the row that it inserted. */
  #write(text: string, ...values: (string | number | Buffer)[]): number {
    if (!this.#database.isTransaction) {
      this.#database.exec("BEGIN IMMEDIATE");
      // A commit that fails here loses blobs, which `checkHas` finds out.
      setImmediate(() => Promise.try(() => this.commit()).catch(() => {}));
    }
    return Number(this.#sql(text).run(...values).lastInsertRowid);
  }

  #sql(text: string): StatementSync {
    const statement = this.#statements.get(text) ?? this.#database.prepare(text);
    this.#statements.set(text, statement);
    return statement;
  }

  /** Leaves a single file that can be read, or copied, without writing beside it. */
  [Symbol.dispose](): void {
    try {
      this.commit();
      this.#database.exec("PRAGMA busy_timeout = 200; PRAGMA journal_mode = DELETE");
    } catch {
      // It is only being read, or a reader is still connected. The write-ahead log stays, and is whole.
    }
    this.#database.close();
  }
}
