/** The operator's overrides. Any process may leave one, and the run's owner takes it. */
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { InputError } from "../../shared/base/errors.ts";
import { type Draft, Override } from "../../shared/events/events.ts";
import { runPaths } from "../../shared/ledger/directory.ts";
import type { RunState } from "../../shared/run/kind.ts";
import type { OwnedRun } from "./owned-run.ts";

export function leaveOverride(runDir: string, state: RunState, override: Override): void {
  const { refuseOverride } = state.kind.gate.afterVerdict ?? {};
  if (!refuseOverride)
    throw new InputError(`the gate of this ${state.kind.name} run cannot be overridden.`);
  const refused = refuseOverride(state, override);
  if (refused) throw new InputError(refused);
  const { overrides } = runPaths(runDir);
  mkdirSync(overrides, { recursive: true });
  const path = join(overrides, `${Date.now()}-${override.ticket}`);
  writeFileSync(path, JSON.stringify(override), { flush: true });
  renameSync(path, `${path}.json`);
}

/** Commits `first`, then any that wait. Each stays until it is in the ledger, so a crash loses none. */
export function commitWithOverrides(run: OwnedRun, first: Draft[], blobs?: Buffer[]): void {
  const { overrides } = runPaths(run.dir);
  const isOpen = !run.state.closing || first.some(({ type }) => type === "run.resumed");
  const isEnding = first.some(({ type }) => type === "run.ended");
  const paths = (isOpen && !isEnding && existsSync(overrides) ? readdirSync(overrides) : [])
    .filter((name) => name.endsWith(".json"))
    .toSorted()
    .map((name) => join(overrides, name));
  const drafts = paths.map(
    (path): Draft => ({
      type: "operator.overrode",
      ...Override.parse(JSON.parse(readFileSync(path, "utf8"))),
    }),
  );
  run.commit([...first, ...drafts], blobs);
  for (const path of paths) rmSync(path);
}
