/** The runs of one folder, as a server keeps them between requests. */

import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { LRUCache } from "lru-cache";
import { errorMessage } from "../base/errors.ts";
import { isOwned, runPaths } from "../ledger/directory.ts";
import type { Kind } from "../run/kind.ts";
import { changeStamp, Follower } from "./follower.ts";
import { runRow, unreadableRunRow } from "./lobby.ts";
import type { Row } from "./table.ts";
import type { Reading } from "./view.ts";

const FOLLOWED_RUNS = 16;
/** The list reads only the latest runs, since each takes an audit. */
const LISTED_RUNS = 50;

export class Runs {
  readonly #kinds: readonly Kind[];
  readonly #runsDir: string;
  readonly #followers = new LRUCache<string, Follower>({ max: FOLLOWED_RUNS });
  readonly #rows = new LRUCache<string, Row>({ max: 2 * LISTED_RUNS });

  constructor(kinds: readonly Kind[], runsDir: string) {
    this.#kinds = kinds;
    this.#runsDir = runsDir;
  }

  /** A name is looked up and never joined as it came, so it cannot leave the folder. */
  find(name: string): string | undefined {
    return this.#names().includes(name) ? join(this.#runsDir, name) : undefined;
  }

  read(dir: string): Promise<Reading> {
    const follower = this.#followers.get(dir) ?? new Follower(this.#kinds, dir);
    this.#followers.set(dir, follower);
    return follower.read(isOwned(dir));
  }

  /** The latest to be written comes first. */
  async rows(): Promise<Row[]> {
    const writtenMs = (name: string): number =>
      statSync(runPaths(join(this.#runsDir, name)).mirror, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    const names = this.#names()
      .map((name) => ({ name, atMs: writtenMs(name) }))
      .toSorted((a, b) => b.atMs - a.atMs);
    const rows: Row[] = [];
    for (const { name } of names)
      rows.push(rows.length < LISTED_RUNS ? await this.#rowOf(name) : unreadableRunRow(name, ""));
    return rows;
  }

  async #rowOf(name: string): Promise<Row> {
    const dir = join(this.#runsDir, name);
    const key = JSON.stringify([name, isOwned(dir), changeStamp(dir)]);
    const row =
      this.#rows.get(key) ??
      (await this.read(dir).then(
        (reading) => runRow(name, reading),
        (error: unknown) => unreadableRunRow(name, errorMessage(error)),
      ));
    this.#rows.set(key, row);
    return row;
  }

  #names(): string[] {
    return (existsSync(this.#runsDir) ? readdirSync(this.#runsDir) : []).filter(
      (name) => !name.startsWith(".") && existsSync(runPaths(join(this.#runsDir, name)).database),
    );
  }
}
