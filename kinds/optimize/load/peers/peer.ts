/** What Pawl needs to know about one peer's layout. */
import { InputError } from "../../../../shared/base/errors.ts";
import { displayPath } from "../../../../shared/base/user-files.ts";
import type { PeerKeys } from "./schema.ts";

/** Where a peer's runner and its stand-ins lie in a launch. */
export const HOME = ".pawl/peer";

/** What a run file says about a peer's folder. */
export type Options = Partial<PeerKeys> & { setup?: string; mounts?: Mount[] };

export interface Peer {
  name: string;
  /** The files that it is known by, for a user whose folder matched no peer. */
  layout: string;
  /** `names` are the folder's entries, and a subfolder's ends with a slash. */
  recognizes(folder: string, names: string[]): boolean;
  translate(folder: string, names: string[], options: Options): Translation;
}

/** A read-only file or folder of this machine's, at `path` in each sandbox's working folder. */
export interface Mount {
  path: string;
  source: string;
  isVisible: boolean;
}

export interface Translation {
  /** The keys of problem.yaml, but for `entrypoints`. */
  problem: {
    description: string | undefined;
    candidate: string | string[];
    visible?: string[];
    hidden?: string[];
    score: { metric: string; direction: "minimize" | "maximize" } & Record<string, unknown>;
  } & Record<string, unknown>;
  benchmark: string;
  /** Added to the benchmark's command, each as one word. */
  flags?: string[];
  correctness?: string;
  /** The runner and its stand-ins, relative to the `python` folder. */
  scripts?: string[];
  /** Texts for the runner to read, by their names under `HOME`. */
  inputs?: Record<string, string>;
  mounts?: Mount[];
  /** Ends the sentence that tells the user how the folder was read. */
  choice: string;
  notices: string[];
}

/** These are hidden even where all else is visible, since they may hold a grader's arguments. */
export function isRunnerFile(path: string): boolean {
  return path.startsWith(`${HOME}/`);
}

export function folderFault(folder: string, text: string): InputError {
  return new InputError(`${displayPath(folder)}: ${text}`);
}
