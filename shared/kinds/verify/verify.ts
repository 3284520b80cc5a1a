/** The `verify` kind: a source is taken apart into claims, and the gate settles each one. */
import { textFile } from "../../files.ts";
import { listed, plural } from "../../text.ts";
import type { Kind } from "../kind.ts";
import { assign } from "./assign.ts";
import { gate } from "./gate.ts";
import { notesOf, titleOf } from "./notes.ts";
import { pack } from "./pack.ts";
import { receive } from "./receive.ts";
import { appraisal, conclude, facts, glance, halt, refuseOverride, summary } from "./result.ts";
import { review } from "./review.ts";
import type { Problem } from "./schemas.ts";
import { dossierOf } from "./sheets.ts";
import { foldStanding, type Run, startStanding } from "./standing.ts";
import { type Brief, briefFor, commandOf, execute } from "./steps.ts";
import { documentsOf } from "./views/documents.ts";
import { progress, tell } from "./wording.ts";

export const verify: Kind<Run, Brief> = {
  start: startStanding,
  fold: foldStanding,
  seed: ({ trees }) => [trees.source, ...(trees.checks ? [trees.checks] : [])],
  assign,
  pack,
  receive,
  gate,
  laneOf: () => "cpu",
  brief: briefFor,
  execute,
  review,
  refuseOverride,
  halt,
  conclude,
  assess: ({ standing }, node) => ({ bearing: standing.gains.has(node) ? "gain" : "none" }),
  programs,
  tell,
  progress,
  describe,
  summary,
  facts,
  glance,
  appraisal,
  documents: (run, read) => ({
    subject: titleOf(run),
    files: new Map([
      ...documentsOf(dossierOf(run, read)),
      ...notesOf(run).map(([path, text]) => [path, textFile(text)] as const),
    ]),
  }),
};

function programs({ list }: Problem): [string, string][] {
  const named = (list?.claims ?? []).flatMap(({ check }) =>
    check ? commandOf(check).slice(0, 1) : [],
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
