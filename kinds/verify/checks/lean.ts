/**
 * Has Lean check a worker's proof. Compiling Lean runs code, so the statement, the proof and the verdict
 * each get a sandbox, and only compiled declarations pass from one to the next.
 */

import { type Files, filterFiles, textFile } from "../../../shared/base/files.ts";
import { limits } from "../../../shared/base/limits.ts";
import { keepStart } from "../../../shared/base/text.ts";
import type { Launched } from "../../../shared/run/launch.ts";
import { type LeanCheck, Reading } from "../schemas/records.ts";
import { lastJson, readCheckResult } from "./reading.ts";
import { type Findings, type Trial, untilAnswered, unusable } from "./trial.ts";

export const PROOF_FILE = "Proof.lean";
const REPLAY_FILE = "Replay.lean";
const IMPORT = /^\s*import [\w.]+\s*$/gm;

/** Any imports come first, and the rest is the proposition. */
export function statementModule({ lean }: LeanCheck): string {
  const imports = (lean.match(IMPORT) ?? []).map((line) => line.trim());
  const proposition = lean.replace(IMPORT, "").trim();
  return [
    ...imports,
    "set_option autoImplicit false",
    `def Claim : Prop := (\n${proposition}\n)\n`,
  ].join("\n");
}

export async function runLean(check: LeanCheck, trial: Trial): Promise<Findings> {
  const { launcher, problem, evidence } = trial;
  const statement = await compile(
    trial,
    "Statement",
    new Map([["Statement.lean", textFile(statementModule(check))]]),
  );
  if (statement.kept.size === 0)
    return unusable(trial, `has a statement that Lean did not compile: ${complaint(statement)}`);
  if (!evidence) return {};

  const source = filterFiles(evidence, (path) => path === PROOF_FILE);
  const proof = await compile(trial, "Proof", new Map([...source, ...statement.kept]));
  if (proof.kept.size === 0) {
    const reason = `found that ${PROOF_FILE} does not compile`;
    return { reading: { result: "error", cause: "reported", reason, output: complaint(proof) } };
  }
  const replay = filterFiles(
    await launcher.files(problem.trees.checker ?? ""),
    (path) => path === REPLAY_FILE,
  );
  const reading = await untilAnswered(async () => {
    const ran = await launcher.launch({
      files: new Map([...replay, ...statement.kept, ...proof.kept]),
      argv: ["lean", "--run", REPLAY_FILE],
      timeoutMs: problem.timeoutMs,
      resources: problem.sandbox,
    });
    const said = readCheckResult({}, ran);
    return said.result === "holds"
      ? { ...said, ...Reading.pick({ proof: true }).parse(lastJson(ran.stdout)) }
      : said;
  });
  return { reading };
}

function compile({ launcher, problem }: Trial, module: string, files: Files): Promise<Launched> {
  const compiled = `${module}.olean`;
  return launcher.launch({
    files,
    argv: ["sh", "-c", `LEAN_PATH=.\${LEAN_PATH:+:$LEAN_PATH} lean -o ${compiled} ${module}.lean`],
    timeoutMs: problem.timeoutMs,
    resources: problem.sandbox,
    keep: { paths: (path) => path === compiled, limit: limits.exchange, within: [compiled] },
  });
}

function complaint({ stdout, stderr, ending }: Launched): string {
  return keepStart(`${stdout}${stderr}`.trim(), limits.feedbackChars) || `it ${ending.kind}`;
}
