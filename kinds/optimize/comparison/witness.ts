/** A witness is an input or a program that has told a candidate from the baseline. It joins the run's checks. */
import { textFile } from "../../../shared/base/files.ts";
import type { Answer, Call, Runtime } from "../behaviour/values.ts";
import type { Program } from "../schemas/refuter.ts";
import type { Trial } from "../steps/trial.ts";

export type Witness =
  | { kind: "calls"; runtime: Runtime; calls: Call[]; expected: Answer }
  | { kind: "program"; program: Program; expected: string };

/** A difference that has been shown beyond doubt. `reason` is in Pawl's words alone. */
export interface Departure {
  reason: string;
  detail: string;
  witness: Witness;
}

const FILE = "witness.json";

export function storeWitness({ launcher }: Trial, witness: Witness): string {
  return launcher.store(new Map([[FILE, textFile(JSON.stringify(witness))]]));
}

export async function loadWitness({ launcher }: Trial, tree: string): Promise<Witness> {
  return JSON.parse(`${(await launcher.files(tree)).get(FILE)?.bytes}`);
}
