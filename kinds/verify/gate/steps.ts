/** The recipes. Each launch has a fresh sandbox with the check, one instance and its evidence, and no more. */

import { z } from "zod";
import { type Files, filterFiles, textFile } from "../../../shared/base/files.ts";
import { limits } from "../../../shared/base/limits.ts";
import { fill, placeholdersIn } from "../../../shared/base/template.ts";
import { keepEnd, keepStart } from "../../../shared/base/text.ts";
import type { Launcher } from "../../../shared/run/launch.ts";
import { must } from "../../../shared/run/state.ts";
import type { ExecResult } from "../../../shared/sandbox/sandbox.ts";
import { SUBMISSION_FILE } from "../claims/compile.ts";
import type {
  Check,
  ControlFault,
  Problem,
  Reading,
  Step,
  StepResult,
} from "../schemas/records.ts";
import { nodeContent, type Run } from "../state/state.ts";

export interface StepInput {
  problem: Problem;
  name: Step["name"];
  node: { nodeId: string };
  /** The tree that holds the checks' files. */
  tree: string;
  checks: [claim: string, check: Check][];
}

const MOST_FAULTS = 10;
/** A crash or a timeout may be the machine's. It settles nothing, so another try cannot overrule an answer. */
const TRIES = 3;
const LEAST_REFINEMENTS = 3;
const TOO_FEW = `must list its "errors" at ${LEAST_REFINEMENTS} or more refinements`;
const PLACES = { data: ".pawl/data.json", evidence: ".pawl/evidence" };

export function buildStepInput(run: Run, { name, nodeId }: Step): StepInput {
  const content = nodeContent(run, must(run.nodes, nodeId));
  const tree = content?.kind === "evidence" ? content.revision : nodeId;
  const list = nodeContent(run, must(run.nodes, tree));
  const checks = (list?.kind === "list" ? list.claims : []).flatMap(
    ({ id, check }): StepInput["checks"] =>
      check && (content?.kind !== "evidence" || content.claim === id) ? [[id, check]] : [],
  );
  return { problem: { ...run.problem, list: undefined }, name, node: { nodeId }, tree, checks };
}

export function checkCommand({ command, tolerance = 0 }: Check, places = PLACES): string[] {
  return fill(command, { python: "python3", tolerance: `${tolerance}`, ...places });
}

export function readsEvidence({ command }: Check): boolean {
  return command.flatMap(placeholdersIn).includes("evidence");
}

type RunCheck = (check: Check, data: string, evidence: Files) => Promise<Reading>;

export async function execute(
  { problem, name, node, tree, checks }: StepInput,
  launcher: Launcher,
): Promise<StepResult> {
  const own = async (hash: string): Promise<Files> =>
    filterFiles(await launcher.files(hash), (path) => path !== SUBMISSION_FILE);
  const checkFiles = await own(tree);
  let launches = 0;
  // Every instance has the same path, so that a check cannot tell a control from the claim.
  const once: RunCheck = async (check, data, evidence) => {
    launches += 1;
    const files = new Map([...checkFiles, [PLACES.data, textFile(data)]]);
    files.set(PLACES.evidence, { mode: "folder", bytes: Buffer.alloc(0) });
    for (const [path, file] of readsEvidence(check) ? evidence : [])
      files.set(`${PLACES.evidence}/${path}`, file);
    const { timeoutMs, sandbox: resources } = problem;
    return readCheckResult(
      check,
      await launcher.launch({ files, argv: checkCommand(check), timeoutMs, resources }),
    );
  };
  const launch: RunCheck = async (...instance) => {
    for (let count = 1; ; count++) {
      const reading = await once(...instance);
      if (reading.cause !== "crashed" || count === TRIES) return reading;
    }
  };

  const [first] = checks;
  if (name === "test" && first) {
    const evidence = await own(node.nodeId);
    const [, check] = first;
    let fault = await control(first, evidence, launch);
    const reading = ifConverged(check, await launch(check, check.data, evidence));
    if (reading.result === "fails") fault ??= await controlRefutation(first, evidence, launch);
    return { launches, outcome: { kind: "tested", reading, fault } };
  }
  const faults: ControlFault[] = [];
  for (const each of checks) {
    const fault = await control(each, undefined, launch);
    if (fault && faults.push(fault) === MOST_FAULTS) break;
  }
  return { launches, outcome: { kind: "controlled", faults } };
}

/** The false instances get the worker's own evidence, which must not be able to carry them too. */
async function control(
  [claim, check]: StepInput["checks"][number],
  evidence: Files | undefined,
  launch: RunCheck,
): Promise<ControlFault | undefined> {
  const specimen = new Map(check.specimen.map(([path, text]) => [path, textFile(text)]));
  const positive = await launch(check, check.positive, specimen);
  if (positive.result !== "holds") return { claim, control: "positive", reading: positive };
  for (const data of check.negatives) {
    const reading = await launch(check, data, evidence ?? specimen);
    // A proof checker cannot refute. All that it can say is that this proof does not prove that.
    const isUnproved = reading.cause === "reported" && readsEvidence(check);
    if (reading.result !== "fails" && !isUnproved) return { claim, control: "negative", reading };
  }
  return undefined;
}

/** Evidence that makes the true instance fail too is a bad proof, and says nothing against the claim. */
async function controlRefutation(
  [claim, check]: StepInput["checks"][number],
  evidence: Files,
  launch: RunCheck,
): Promise<ControlFault | undefined> {
  if (!readsEvidence(check)) return undefined;
  const reading = await launch(check, check.positive, evidence);
  return reading.result === "fails" ? { claim, control: "positive", reading } : undefined;
}

/**
 * A coarse step must not refute, so a simulation's error has to be further past the tolerance than its
 * last refinement moved it. A false approximation's may go on falling, but at the wrong order.
 */
function ifConverged({ tolerance, evidence }: Check, reading: Reading): Reading {
  if (reading.result !== "fails" || tolerance === undefined) return reading;
  const { witness: _, ...rest } = reading;
  const { errors = [] } = reading;
  const [before = 0, last = 0] = errors.slice(-2);
  const isClear =
    evidence === "controlled_approximation" || last - tolerance > Math.abs(before - last);
  if (errors.length >= LEAST_REFINEMENTS && isClear) return reading;
  const reason =
    errors.length < LEAST_REFINEMENTS
      ? TOO_FEW
      : `fails before its errors have settled past its tolerance: they are ${errors.join(", ")}`;
  return { ...rest, result: "error", cause: "unconverged", reason };
}

const Said = z.object({
  result: z.enum(["holds", "fails", "error"]),
  witness: z.unknown().optional(),
  reason: z.string().optional(),
  errors: z.array(z.number().nonnegative()).max(100).optional(),
});

/** A crash or a timeout is an error, and never a refutation. */
export function readCheckResult(
  { tolerance }: Check,
  { ending, stdout, stderr }: ExecResult,
): Reading {
  const exitCode = ending.kind === "exited" ? ending.code : undefined;
  const seen = { exitCode, output: keepEnd(`${stderr}${stdout}`.trim(), limits.feedbackChars) };
  const error = (reason: string, cause: Reading["cause"] = "crashed"): Reading => ({
    ...seen,
    ...{ result: "error", cause, reason },
  });
  if (ending.kind !== "exited")
    return error(ending.kind === "flooded" ? "printed too much" : "timed out");
  if (exitCode !== 0) return error(`exited with code ${exitCode}`);
  const said = Said.safeParse(lastJson(stdout)).data;
  if (!said) return error('did not end with a line such as {"result": "holds"}');

  const { result, witness, errors } = said;
  if (result === "error")
    return error(`reported an error: ${keepStart(said.reason ?? "", 500)}`, "reported");
  if (result === "fails") {
    const text = typeof witness === "string" ? witness : JSON.stringify(witness ?? undefined);
    return text?.trim()
      ? { ...seen, result, errors, witness: keepStart(text, 1_000) }
      : error("gave no witness");
  }
  if (tolerance === undefined)
    return errors
      ? error("reported numerical errors, which an exact check has none of")
      : { ...seen, result };
  const flaw = whyUnconverged(errors ?? [], tolerance);
  return flaw ? { ...error(flaw, "unconverged"), errors } : { ...seen, result, errors };
}

function whyUnconverged(errors: number[], tolerance: number): string | undefined {
  if (errors.length < LEAST_REFINEMENTS) return TOO_FEW;
  const hasStalled = errors.some(
    (error, index) => error > tolerance && error >= (errors[index - 1] ?? Number.POSITIVE_INFINITY),
  );
  if (hasStalled) return `does not converge: its errors are ${errors.join(", ")}`;
  const last = errors.at(-1) ?? 0;
  return last > tolerance
    ? `ends at an error of ${last}, past its tolerance of ${tolerance}`
    : undefined;
}

/** A whole number too large for a double stays as it was written, since it may be the witness. */
function lastJson(stdout: string): unknown {
  try {
    return JSON.parse(
      stdout.trim().split("\n").at(-1) ?? "",
      (_, value, context?: { source?: string }) =>
        /^-?\d{16,}$/.test(context?.source ?? "") ? context?.source : value,
    );
  } catch {
    return undefined;
  }
}

export function programs({ list }: Problem): [string, string][] {
  const named = (list?.claims ?? []).flatMap(({ check }) =>
    check ? checkCommand(check).slice(0, 1) : [],
  );
  // A relative path is one of the checks' own files.
  const outside = named.filter((program) => program.startsWith("/") || !program.includes("/"));
  return [...new Set(outside)].map((program) => ["claims", program]);
}
