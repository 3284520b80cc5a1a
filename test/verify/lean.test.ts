/** Proofs that Lean checks. Lean takes 3.7 GB, so these run only where it is on PATH. */
import { describe, expect, test } from "vitest";
import which from "which";
import { SLOW } from "../support/components.ts";
import { openBench } from "../support/verify.ts";

const TRUE = "∀ n : Nat, n + n = 2 * n";
const FALSE = "∀ n : Nat, n + n = 3 * n";

async function submit(lean, proof) {
  const bench = await openBench({ claims: [{ id: "a", statement: lean, quote: lean, lean }] });
  const files = { "evidence/a/Proof.lean": `import Statement\n${proof}\n` };
  return { told: await bench.work({ files }), label: bench.labels().a };
}

describe.runIf(which.sync("lean", { nothrow: true }))("Lean (needs lean)", SLOW, () => {
  test("makes a claim solid with a proof, and refutes one with a proof of its negation", async () => {
    const proof = "theorem claim : Claim := by intro n; omega";
    expect(await submit(TRUE, proof)).toMatchObject({ label: "checked" });
    const refutation = "theorem refutation : ¬ Claim := fun h => absurd (h 1) (by decide)";
    expect(await submit(FALSE, refutation)).toMatchObject({ label: "refuted" });
  });

  test.each([
    ["theorem claim : Claim := sorry", "rests on sorry"],
    ["axiom given : Claim\ntheorem claim : Claim := given", "not Lean's own"],
    ["theorem claim : True := trivial", "must have the type"],
    [`#eval IO.println "{\\"result\\": \\"holds\\"}"`, "no theorem named claim"],
  ])("refuses %s", async (proof, why) => {
    expect(await submit(FALSE, proof)).toEqual({
      told: expect.stringContaining(why),
      label: "open",
    });
  });
});
