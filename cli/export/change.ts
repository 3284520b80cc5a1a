/** What every form of export takes, and gives back. */
import type { Files } from "../../shared/base/files.ts";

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
