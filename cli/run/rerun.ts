/** Gate steps again, here and now, from a run's directory alone. Nothing is written. */

import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { runStep } from "../../services/evaluator/main.ts";
import type { ReadBlob } from "../../shared/base/files.ts";
import type { Step } from "../../shared/events/steps.ts";
import { Artifacts } from "../../shared/ledger/artifacts.ts";
import type { RunState } from "../../shared/run/kind.ts";
import type { Types } from "../../shared/run/work.ts";
import type { Asked } from "../../shared/sandbox/choose.ts";
import { whileSaying } from "../io/activity.ts";
import { say } from "../io/output.ts";
import { stopOnSignal } from "../io/signals.ts";
import { preflight } from "./preflight.ts";

export async function openRerun<T extends Types>(
  run: RunState<T>,
  dir: string,
  read: ReadBlob,
  asked: Asked = "auto",
): Promise<Disposable & { step(step: Step<T["stepName"]>): Promise<T["outcome"]> }> {
  // No agent runs, so none of their programs is needed. Their code is still theirs, and is confined.
  const coders = run.settings.coders.map((coder) =>
    coder.agent.adapter === "cli" ? { ...coder, agent: { adapter: "external" as const } } : coder,
  );
  // Sandboxes under a name of their own, or a live run's watchdog would take them for orphans.
  const { sandboxes } = await whileSaying(
    "preparing the sandbox",
    preflight(
      { ...run, settings: { ...run.settings, coders } },
      join(dir, "..", randomUUID()),
      asked,
      read,
    ),
  );
  const stop = stopOnSignal();
  const artifacts = new Artifacts(dir, read, { readOnly: true });
  return {
    async step(step) {
      const running = runStep(run.kind, run.kind.gate.stepInput(run, step, undefined), {
        ...{ sandboxes, attemptId: "verify", signal: stop.signal, note: say },
        files: async (tree) => artifacts.openTree(tree),
        storeArtifact: () => Promise.reject(new Error("a step that is run again stores nothing")),
      });
      return (await whileSaying(`running ${step.name}`, running)).result.outcome;
    },
    [Symbol.dispose]() {
      using _artifacts = artifacts;
      stop[Symbol.dispose]();
    },
  };
}
