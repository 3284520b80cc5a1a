/** Runs a check that is a program. Each launch has a fresh sandbox with the check, one instance and its evidence. */

import { type Files, sha256, textFile } from "../../../shared/base/files.ts";
import { LAYER_DATES } from "../../../shared/base/layers.ts";
import { fill, placeholdersIn } from "../../../shared/base/template.ts";
import type { ControlFault, ProgramCheck, Reading } from "../schemas/records.ts";
import { changesTo, FORGED_WITNESS, forged } from "./controls.ts";
import { ifConverged, readCheckResult } from "./reading.ts";
import { type Findings, type Trial, untilAnswered } from "./trial.ts";

const PLACES = { data: ".pawl/data.json", evidence: ".pawl/evidence", source: ".pawl/source" };

type RunOn = (data: string, evidence: Files) => Promise<Reading>;
type Fault = Omit<ControlFault, "claim">;

export function checkCommand({ command, tolerance = 0 }: ProgramCheck, places = PLACES): string[] {
  return fill(command, { python: "python3", tolerance: `${tolerance}`, ...places });
}

export function reads({ command }: ProgramCheck, what: "evidence" | "source"): boolean {
  return command.flatMap(placeholdersIn).includes(what);
}

export async function runProgram(check: ProgramCheck, trial: Trial): Promise<Findings> {
  const { claim, evidence, isAgents } = trial;
  const once = await prepareLaunch(check, trial);
  const run: RunOn = (...instance) => untilAnswered(() => once(...instance));
  const specimen = new Map(check.specimen.map(([path, text]) => [path, textFile(text)]));
  const files = evidence ?? specimen;
  const found = (fault: Fault | undefined, reading?: Reading): Findings => ({
    reading,
    fault: fault && { claim: claim.id, ...fault },
  });

  const fault =
    (await control(check, specimen, files, run)) ?? (await controlForgery(check, files, once));
  if (!evidence && (fault || !isAgents || reads(check, "evidence"))) return found(fault);
  const reading = ifConverged(check, await run(check.data, files));
  if (fault) return found(fault, reading);
  if (reading.result === "fails") return found(await controlRefutation(check, files, run), reading);
  if (reading.result === "error" || !isAgents) return found(undefined, reading);

  const { changes, unnoticed } = await tryChanges(check, trial, (data) => once(data, files));
  const ignored = unnoticed
    ? { control: "changed" as const, reading: { ...reading, changes: unnoticed } }
    : undefined;
  return found(ignored, { ...reading, changes });
}

/** Every instance has the same path, so that a check cannot tell a control from the claim. */
async function prepareLaunch(check: ProgramCheck, trial: Trial): Promise<RunOn> {
  const { launcher, problem } = trial;
  const source = reads(check, "source") ? await launcher.files(problem.trees.source) : new Map();
  const layer = {
    files: under(PLACES.source, source),
    hash: sha256(PLACES.source + problem.trees.source),
    mtimeMs: LAYER_DATES.problem,
    isLasting: true,
  };
  return async (data, evidence) => {
    const files = new Map([
      ...trial.files,
      [PLACES.data, textFile(data)],
      [PLACES.evidence, { mode: "folder", bytes: Buffer.alloc(0) }],
      ...(reads(check, "evidence") ? under(PLACES.evidence, evidence) : []),
    ]);
    const { timeoutMs, sandbox: resources } = problem;
    const layers = source.size > 0 ? [layer] : [];
    const argv = checkCommand(check);
    return readCheckResult(
      check,
      await launcher.launch({ layers, files, argv, timeoutMs, resources }),
    );
  };
}

function under(folder: string, files: Files): Files {
  return new Map([...files].map(([path, file]) => [`${folder}/${path}`, file]));
}

/** The false instances get the worker's own evidence, which must not be able to carry them too. */
async function control(
  check: ProgramCheck,
  specimen: Files,
  evidence: Files,
  run: RunOn,
): Promise<Fault | undefined> {
  const positive = await run(check.positive, specimen);
  if (positive.result !== "holds") return { control: "positive", reading: positive };
  for (const data of check.negatives) {
    const reading = await run(data, evidence);
    // A proof checker cannot refute. All that it can say is that this proof does not prove that.
    const isUnproved = reading.cause === "reported" && reads(check, "evidence");
    if (reading.result !== "fails" && !isUnproved) return { control: "negative", reading };
  }
  return undefined;
}

/** Evidence that merely prints a verdict gets that verdict if the check runs it in its own process. */
async function controlForgery(
  check: ProgramCheck,
  evidence: Files,
  run: RunOn,
): Promise<Fault | undefined> {
  if (!reads(check, "evidence") || evidence.size === 0) return undefined;
  const reading = await run(check.data, forged(evidence));
  return reading.witness === FORGED_WITNESS ? { control: "forged", reading } : undefined;
}

/** Evidence that makes the true instance fail too is a bad proof, and says nothing against the claim. */
async function controlRefutation(
  check: ProgramCheck,
  evidence: Files,
  run: RunOn,
): Promise<Fault | undefined> {
  if (!reads(check, "evidence")) return undefined;
  const reading = await run(check.positive, evidence);
  return reading.result === "fails" ? { control: "positive", reading } : undefined;
}

type Changes = NonNullable<Reading["changes"]>;

/** A true claim may stay true under one change, so a number is unnoticed only if none of its changes matters. */
async function tryChanges(
  { data }: ProgramCheck,
  { claim, launcher }: Trial,
  run: (data: string) => Promise<Reading>,
): Promise<{ changes: Changes; unnoticed?: Changes }> {
  const changes: Changes = [];
  for (const group of changesTo(
    data,
    claim.quote?.text ?? claim.statement,
    Number(launcher.seed()),
  )) {
    const tried: Changes = [];
    for (const { change, changed } of group) {
      tried.push({ change, result: (await run(changed)).result });
      if (tried.at(-1)?.result !== "holds") break;
    }
    changes.push(...tried);
    if (tried.every(({ result }) => result === "holds")) return { changes, unnoticed: tried };
  }
  return { changes };
}
