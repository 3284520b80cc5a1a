/** `audit` against every way of damaging a real run. */
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { afterAll, describe, expect, test } from "vitest";
import {
  eventsOf,
  folder,
  pawl,
  project,
  run,
  runDirOf,
  scoring,
} from "../../test/support/project.ts";
import { sha256 } from "../base/files.ts";
import { audit } from "./audit.ts";
import { seal } from "./chain.ts";

const original = fs.mkdtempDisposableSync(join(tmpdir(), "pawl-test-"));
afterAll(() => original.remove());

/** The run is made once, and each test gets a copy to damage. */
async function finishedRun() {
  const dir = project({ script: [scoring(5), scoring(7)] });
  if (!runDirOf(original.path)) await run(dir, ["--runs-dir", join(original.path, "runs")]);
  fs.cpSync(original.path, dir, { recursive: true });
  return { dir, runDir: runDirOf(dir), events: eventsOf(dir) };
}

function sql(runDir, statements, ...values) {
  using database = new DatabaseSync(join(runDir, "ledger.db"));
  for (const { name } of database
    .prepare("SELECT name FROM sqlite_schema WHERE type = 'trigger'")
    .all()) {
    database.exec(`DROP TRIGGER ${name}`);
  }
  if (values.length > 0) database.prepare(statements).run(...values);
  else database.exec(statements);
}

function editMirror(runDir, edit) {
  const path = join(runDir, "ledger.jsonl");
  fs.writeFileSync(path, edit(fs.readFileSync(path, "utf8").split(/(?<=\n)/)).join(""));
}

/** Edits event 5 in both records, and mends every hash from there on. */
function forge(runDir, events) {
  let prev = events[3].hash;
  const lines = events.slice(4).map(({ hash: _, ...event }) => {
    const sealed = seal({
      ...event,
      at: event.seq === 5 ? "2001-01-01T00:00:00.000Z" : event.at,
      prev,
    });
    sql(runDir, "UPDATE events SET line = ? WHERE seq = ?", sealed.line, event.seq);
    prev = sealed.hash;
    return `${sealed.line}\n`;
  });
  editMirror(runDir, (old) => [...old.slice(0, 4), ...lines]);
}

describe("audit", () => {
  test("names the first bad event, whatever was done to the database, the mirror or the history", async () => {
    const { runDir, events } = await finishedRun();
    const last = events.length;
    const proposal = events.find(({ type, attemptId }) => type === "node.proposed" && attemptId);
    const cutDatabase = (dir) => sql(dir, `DELETE FROM events WHERE seq >= ${last - 1}`);
    const cutMirror = (dir) => editMirror(dir, (lines) => lines.slice(0, -2));
    const damage = [
      [
        "database",
        5,
        (dir) =>
          sql(dir, `UPDATE events SET line = replace(line, '"at":"2', '"at":"3') WHERE seq >= 5`),
      ],
      [
        "database",
        5,
        (dir) =>
          sql(
            dir,
            "UPDATE events SET seq = -seq WHERE seq IN (5, 6); UPDATE events SET seq = 11 + seq WHERE seq < 0",
          ),
      ],
      ["database", 5, (dir) => sql(dir, "DELETE FROM events WHERE seq = 5")],
      ["database", 5, (dir) => sql(dir, "UPDATE events SET id = 'other' WHERE seq = 5")],
      ["database", last - 1, cutDatabase],
      ["database", last - 1, (dir) => [cutDatabase(dir), cutMirror(dir)]],
      ["database", 1, (dir) => sql(dir, "DELETE FROM events")],
      [
        "database",
        1,
        (dir) => ["ledger.db", "ledger.jsonl"].map((name) => fs.truncateSync(join(dir, name))),
      ],
      ["database", 1, (dir) => fs.writeFileSync(join(dir, "ledger.db"), "not a database")],
      ["database", 1, (dir) => fs.rmSync(join(dir, "ledger.db"))],
      [
        "database",
        proposal.seq,
        (dir) => sql(dir, "UPDATE blobs SET bytes = x'00' WHERE hash = ?", sha256(scoring(5))),
      ],
      [
        "database",
        proposal.seq,
        (dir) => sql(dir, "DELETE FROM blobs WHERE hash = ?", sha256(scoring(5))),
      ],
      ["database", 3, (dir) => forge(dir, events)],
      [
        "mirror",
        5,
        (dir) => editMirror(dir, (lines) => lines.with(4, lines[4].replace("{", "{ "))),
      ],
      ["mirror", 5, (dir) => editMirror(dir, (lines) => lines.with(4, lines[5]).with(5, lines[4]))],
      ["mirror", last - 1, cutMirror],
      [
        "mirror",
        last,
        (dir) => editMirror(dir, (lines) => lines.with(-1, lines.at(-1).slice(0, 40))),
      ],
      ["mirror", last + 1, (dir) => editMirror(dir, (lines) => [...lines, lines[0]])],
      ["mirror", 1, (dir) => editMirror(dir, () => [])],
      ["mirror", 1, (dir) => fs.rmSync(join(dir, "ledger.jsonl"))],
      ["history", 1, (dir) => fs.rmSync(join(dir, ".git"), { recursive: true })],
    ];
    for (const [record, event, act] of damage) {
      const copy = join(folder(), "run");
      fs.cpSync(runDir, copy, { recursive: true });
      act(copy);
      expect((await audit(copy, { isLive: false })).breaks[0], `${act}`).toMatchObject({
        record,
        event,
      });
    }
  });

  test("only reads", async () => {
    const { dir, runDir, events } = await finishedRun();
    const snapshot = () =>
      fs
        .readdirSync(runDir, { recursive: true })
        .map((path) => [path, fs.statSync(join(runDir, path)).mtimeMs]);
    const before = snapshot();
    expect((await pawl(dir, ["audit", runDir, "--json"])).json).toMatchObject({
      ok: true,
      events: events.length,
      head: events.at(-1).hash,
    });
    expect((await pawl(dir, ["ledger", runDir, "--json"])).json).toEqual(events);
    expect(snapshot()).toEqual(before);
  });

  test("exits 1 on a damaged mirror, which resume repairs", async () => {
    const { dir, runDir, events } = await finishedRun();
    editMirror(runDir, (lines) => lines.with(2, "junk\n").slice(0, -1));
    expect(await pawl(dir, ["audit", runDir])).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("mirror: event 3"),
    });
    expect((await pawl(dir, ["resume", runDir])).code).toBe(0);
    expect(eventsOf(dir).slice(0, events.length)).toEqual(events);
    expect((await pawl(dir, ["audit", runDir])).code).toBe(0);
  });

  test("resume refuses a damaged database, and leaves the mirror as evidence", async () => {
    const { dir, runDir, events } = await finishedRun();
    sql(runDir, "DELETE FROM events WHERE seq > 9");
    expect(await pawl(dir, ["resume", runDir])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("event 10 is missing"),
    });
    expect(eventsOf(dir)).toEqual(events);
  });
});
