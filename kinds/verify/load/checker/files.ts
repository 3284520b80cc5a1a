/** The checker beside this file, which decides formal statements in the gate's sandbox. */
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Files, textFile } from "../../../../shared/base/files.ts";

export function checkerFiles(): Files {
  const names = globSync("*.{py,lean}", { cwd: import.meta.dirname });
  const read = (name: string): string => readFileSync(join(import.meta.dirname, name), "utf8");
  return new Map(names.map((name) => [name, textFile(read(name))]));
}
