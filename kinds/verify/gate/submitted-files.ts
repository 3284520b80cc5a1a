/** The files that a coder has left in one folder of its worktree. */
import type { Files } from "../../../shared/base/files.ts";
import { isReserved } from "../../../shared/base/scope.ts";
import { SUBMISSION_FILE } from "../claims/compile.ts";
import type { Content } from "../schemas/records.ts";

/** A node, before the gate has taken it. */
export type Made = { files: Files; content: Content };

export function within(folder: string, files: Files): Files {
  const inside = [...files].filter(([path]) => path.startsWith(`${folder}/`));
  return new Map(inside.map(([path, file]) => [path.slice(folder.length + 1), file]));
}

/** Such a file would be hidden from the reviewers, or keep their sandbox or the check's from opening. */
export function clash(folder: string, files: Files, taken?: string): string | undefined {
  // A copy of earlier/ has the gate's own submission.json, which is simply written over.
  const isTaken = (path: string): boolean =>
    isReserved(path) || path.startsWith(`${SUBMISSION_FILE}/`) || path.split("/")[0] === taken;
  const path = files.keys().find(isTaken);
  return path && `${folder}/${path} has a name that is the gate's own. Rename or remove it`;
}
