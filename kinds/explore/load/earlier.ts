/** The designs that earlier runs on the same notes turned down. */
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { REJECTED_FILE } from "../presenter/documents.ts";
import { Rejection } from "../schemas/records.ts";

const Rejected = z.object({
  notesDir: z.string(),
  permits: z.array(z.string()),
  designs: z.array(Rejection),
});
const MOST = 500;

/** The newest first. None comes from a run that saw more than this one may, or cites what this one may not see. */
export function earlierRejections(
  runsDir: string,
  notesDir: string,
  permits: string[],
  hiddenIds: string[],
): Rejection[] {
  const isHidden = (source = ""): boolean =>
    hiddenIds.includes(source.replace(/^(id:|notes\/)/, "").normalize());
  return (existsSync(runsDir) && statSync(runsDir).isDirectory() ? readdirSync(runsDir) : [])
    .map((runId) => join(runsDir, runId, REJECTED_FILE))
    .filter(existsSync)
    .toSorted((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs)
    .flatMap((path) => readRejected(path) ?? [])
    .filter(
      (run) => run.notesDir === notesDir && run.permits.every((each) => permits.includes(each)),
    )
    .flatMap(({ designs }) => designs)
    .filter(({ evidence }) => !evidence.some(({ source }) => isHidden(source)))
    .slice(0, MOST);
}

/** A run that is under way may be writing it. */
function readRejected(path: string): z.infer<typeof Rejected> | undefined {
  try {
    return Rejected.parse(JSON.parse(readFileSync(path, "utf8")));
  } catch {
    return undefined;
  }
}
