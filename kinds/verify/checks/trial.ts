/** What each sort of check is given, and what it gives back. */
import type { Files } from "../../../shared/base/files.ts";
import type { Launcher } from "../../../shared/run/launch.ts";
import type { Claim, ControlFault, Problem, Reading } from "../schemas/records.ts";

export interface Trial {
  problem: Problem;
  launcher: Launcher;
  claim: Claim;
  /** An agent wrote the check, and not the user. */
  isAgents: boolean;
  /** The programs that came with the claim's list. */
  files: Files;
  /** A worker's files. There are none while the list is at the gate. */
  evidence: Files | undefined;
  /** What Pawl's checker has already said of the same formal statement. */
  decided: Reading | undefined;
}

export interface Findings {
  /** What the check says of the claim. A trial with evidence always has this. */
  reading?: Reading | undefined;
  fault?: ControlFault | undefined;
}

/** A crash or a timeout may be the machine's. It settles nothing, so another try cannot overrule an answer. */
const TRIES = 3;

export async function untilAnswered(launch: () => Promise<Reading>): Promise<Reading> {
  for (let count = 1; ; count++) {
    const reading = await launch();
    if (reading.cause !== "crashed" || count === TRIES) return reading;
  }
}

/** Such as that a checker is not installed. */
export function unusable({ claim }: Trial, reason: string, output = ""): Findings {
  const reading = { result: "error", cause: "reported", reason, output } as const;
  return { reading, fault: { claim: claim.id, control: "statement", reading } };
}
