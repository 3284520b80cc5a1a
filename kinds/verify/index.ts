/** The `verify` kind: a source is taken apart into claims, and the gate settles each one. */
import { textFile } from "../../shared/base/files.ts";
import { listed, plural } from "../../shared/base/text.ts";
import type { Kind } from "../../shared/run/kind.ts";
import { gate } from "./gate/gate.ts";
import { receive } from "./gate/receive.ts";
import { review } from "./gate/review.ts";
import { buildStepInput, checkCommand, execute, type StepInput } from "./gate/steps.ts";
import { assign } from "./planner/assign.ts";
import { buildContext } from "./planner/context.ts";
import { commitSubject, renderNotes } from "./presenter/notes.ts";
import {
  conclude,
  facts,
  glance,
  halt,
  refuseOverride,
  summary,
  validationReport,
} from "./presenter/result.ts";
import { buildDossier } from "./presenter/sheets.ts";
import { progress, tell } from "./presenter/wording.ts";
import type { Problem } from "./schemas/records.ts";
import { foldState, type Run, startState } from "./state/state.ts";
import { renderDocuments } from "./views/documents.ts";

export const verify: Kind<Run, StepInput> = {
  start: startState,
  fold: foldState,
  seed: ({ trees }) => [trees.source, ...(trees.checks ? [trees.checks] : [])],
  assign,
  context: buildContext,
  receive,
  gate,
  chooseQueue: () => "cpu",
  stepInput: buildStepInput,
  execute,
  review,
  refuseOverride,
  halt,
  conclude,
  assess: ({ kindState }, node) => ({ outcome: kindState.gains.has(node) ? "gain" : "none" }),
  programs,
  tell,
  progress,
  describe,
  summary,
  facts,
  glance,
  validationReport,
  documents: (run, read) => ({
    subject: commitSubject(run),
    files: new Map([
      ...renderDocuments(buildDossier(run, read)),
      ...renderNotes(run).map(([path, text]) => [path, textFile(text)] as const),
    ]),
  }),
};

function programs({ list }: Problem): [string, string][] {
  const named = (list?.claims ?? []).flatMap(({ check }) =>
    check ? checkCommand(check).slice(0, 1) : [],
  );
  // A relative path is one of the checks' own files.
  const outside = named.filter((program) => program.startsWith("/") || !program.includes("/"));
  return [...new Set(outside)].map((program) => ["claims", program]);
}

function describe({ name, texts, list }: Problem): string {
  if (!list) return `${name}: list and settle the claims of ${listed(texts, 3) || "its source"}`;
  const assumed = new Set(list.claims.flatMap(({ id, check }) => (check ? [] : id)));
  const ready = list.claims.filter(
    ({ check, needs }) => check && needs.every((id) => assumed.has(id)),
  );
  return `${name}: settle ${plural(list.claims.length, "claim")}, starting with ${listed(ready.map(({ id }) => id))}`;
}
