/** `demo`: one run of each kind, from the examples that come with Pawl. It needs no key. */
import { join } from "node:path";
import type { Asked } from "../../shared/sandbox/choose.ts";
import { type Result, say } from "../io/output.ts";
import { run } from "./run.ts";

const EXAMPLES = join(import.meta.dirname, "../../examples");
const DEMOS = [
  ["offline.yaml", "optimize: make a slow function fast, and prove the gain"],
  ["verify.yaml", "verify: check Bernoulli's table of power sums, in which one row is misprinted"],
  ["explore.yaml", "explore: review rival designs, one of which invents a quotation"],
] as const;

export async function demo(options: { runsDir: string; sandbox?: Asked }): Promise<Result> {
  const results: (Result & { title: string })[] = [];
  for (const [file, title] of DEMOS) {
    say(`== ${title}`);
    const result = await run(join(EXAMPLES, file), options);
    results.push({ ...result, title });
    if (result.exitCode || Reflect.get(Object(result.json), "status") === "stopped") break;
  }
  return {
    json: results.map(({ json }) => json),
    lines: results.flatMap(({ title, lines }) => [`== ${title}`, ...lines, ""]),
    exitCode: results.at(-1)?.exitCode ?? 0,
  };
}
