/** What a launch of a check has said. */

import { z } from "zod";
import { limits } from "../../../shared/base/limits.ts";
import { keepEnd, keepStart } from "../../../shared/base/text.ts";
import type { ExecResult } from "../../../shared/sandbox/sandbox.ts";
import type { ProgramCheck, Reading } from "../schemas/records.ts";

const LEAST_REFINEMENTS = 3;
const TOO_FEW = `must list its "errors" at ${LEAST_REFINEMENTS} or more refinements`;

/**
 * A coarse step must not refute, so a simulation's error has to be further past the tolerance than its
 * last refinement moved it. A false approximation's may go on falling, but at the wrong order.
 */
export function ifConverged({ tolerance, evidence }: ProgramCheck, reading: Reading): Reading {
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
  cases: z.unknown().optional(),
  errors: z.array(z.number().nonnegative()).max(100).optional(),
});

/** A crash or a timeout is an error, and never a refutation. */
export function readCheckResult(
  { tolerance }: Pick<ProgramCheck, "tolerance">,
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
    const text = asText(witness);
    return text ? { ...seen, result, errors, witness: text } : error("gave no witness");
  }
  const cases = asText(said.cases);
  if (tolerance === undefined)
    return errors
      ? error("reported numerical errors, which an exact check has none of")
      : { ...seen, result, cases };
  const flaw = whyUnconverged(errors ?? [], tolerance);
  return flaw ? { ...error(flaw, "unconverged"), errors } : { ...seen, result, errors, cases };
}

function asText(value: unknown): string | undefined {
  const text = typeof value === "string" ? value : JSON.stringify(value ?? undefined);
  return text?.trim() ? keepStart(text, 1_000) : undefined;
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
export function lastJson(stdout: string): unknown {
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
