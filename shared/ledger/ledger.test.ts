import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { describe, expect, test } from "vitest";
import { folder } from "../../test/support/project.ts";
import { sha256 } from "../base/files.ts";
import { Ledger } from "./ledger.ts";

const steering = (version) => ({
  type: "steering.updated",
  version,
  layer: "operator",
  text: "é\u2028",
});

describe("the ledger", () => {
  test("appends an id once, and chains across a reopening", () => {
    const path = join(folder(), "ledger.db");
    for (const versions of [
      [1, 1, 2],
      [2, 3],
    ]) {
      using ledger = new Ledger(path);
      ledger.transact(0, (append) => versions.map((version) => append(steering(version))));
    }
    using ledger = new Ledger(path);
    const events = [...ledger.events()];
    expect(events.map(({ seq, version }) => [seq, version])).toEqual([
      [1, 1],
      [2, 2],
      [3, 3],
    ]);
    expect(events.slice(1).map(({ prev }) => prev)).toEqual(
      events.slice(0, -1).map(({ hash }) => hash),
    );
  });

  test("keeps all of a transaction or none, and refuses an event outside the union", () => {
    using ledger = new Ledger(join(folder(), "ledger.db"));
    const bytes = Buffer.from([0, 255]);
    const write = (append) => [append(steering(1), [bytes]), append({ type: "made.up" })];
    expect(() => ledger.transact(0, write)).toThrow();
    expect([ledger.head.length, [...ledger.events()]]).toEqual([0, []]);
    expect(() => ledger.readBlob(sha256(bytes))).toThrow("missing");
    ledger.transact(0, (append) => append(steering(1), [bytes, Buffer.alloc(0)]));
    expect([ledger.readBlob(sha256(bytes)), ledger.readBlob(sha256(""))]).toEqual([
      bytes,
      Buffer.alloc(0),
    ]);
  });

  test("refuses updates, deletions and a newer format", () => {
    const path = join(folder(), "ledger.db");
    {
      using ledger = new Ledger(path);
      ledger.transact(0, (append) => append(steering(1), [Buffer.from("x")]));
    }
    using database = new DatabaseSync(path);
    for (const sql of [
      "UPDATE events SET line = ''",
      "DELETE FROM events",
      "UPDATE blobs SET bytes = x''",
      "DELETE FROM blobs",
    ]) {
      expect(() => database.exec(sql)).toThrow("append-only");
    }
    database.exec("PRAGMA user_version = 99");
    expect(() => new Ledger(path)).toThrow("Upgrade Pawl");
  });
});
