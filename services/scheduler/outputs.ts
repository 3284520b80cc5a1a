/** What a run keeps up to date beside its ledger: its digest, its report, its git history and its notifications. */

import { undecided } from "../../shared/run/approvals.ts";
import { Anchors } from "./anchors.ts";
import { Digests, writeDigest } from "./digest-file.ts";
import { Notifier } from "./notifier.ts";
import type { OwnedRun } from "./owned-run.ts";
import { writeReport } from "./run-directory.ts";

export class Outputs implements AsyncDisposable {
  readonly #run: OwnedRun;
  readonly #anchors: Anchors;
  readonly #digests: Digests;
  readonly #notifier: Notifier;
  /** The nodes that awaited a decision when the report was last considered. */
  #undecided = "";

  constructor(run: OwnedRun) {
    this.#run = run;
    this.#anchors = new Anchors(run);
    this.#digests = new Digests(run);
    this.#notifier = new Notifier(run);
  }

  async refresh(nowMs: number): Promise<void> {
    this.#digests.writeIfDue(nowMs);
    // Whoever is asked about a node must be able to read it, without waiting for the run's end.
    const ids = undecided(this.#run.state)
      .map(({ id }) => id)
      .join();
    if (ids && ids !== this.#undecided) await writeReport(this.#run);
    this.#undecided = ids;
    this.#anchors.dropIfDue(nowMs);
    this.#pruneArtifacts();
    void this.#notifier.send();
  }

  #pruneArtifacts(): void {
    const { artifacts, state } = this.#run;
    let needed: Set<string> | undefined;
    artifacts.prune((attemptId, tree) => {
      needed ??= new Set(state.kind.gate.artifacts?.(state));
      return needed.has(tree) || state.attempts.has(attemptId);
    });
  }

  anchor(): Promise<void> {
    return this.#anchors.drop();
  }

  /** For a run that has ended. */
  async complete(): Promise<void> {
    this.#pruneArtifacts();
    writeDigest(this.#run);
    // Whoever is told of the end must find a report.
    if (this.#run.state.untold.length > 0) await writeReport(this.#run);
    await this.#notifier.send();
    await this.anchor();
    await writeReport(this.#run);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#anchors[Symbol.asyncDispose]();
  }
}
