/** What every form of export takes, and gives back. */
import { changedFiles, type Files } from "../../shared/base/files.ts";

export interface Change {
  before: Files;
  after: Files;
}

export interface Exported {
  written: string[];
  removed?: string[];
  /** Ways in which the result differs from what was measured. */
  notes?: string[];
}

/** Changed and added files first, then deleted ones. */
export function changedPaths({ before, after }: Change): string[] {
  return [
    ...changedFiles(before, after).keys(),
    ...before.keys().filter((path) => !after.has(path)),
  ];
}
