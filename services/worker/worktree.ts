/** A coder's own git worktree, in its own sandbox. It holds only what the coder may see. */
import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type File, type Files, filterFiles, matcher, textFile } from "../../shared/files.ts";
import { readFolder } from "../../shared/folder.ts";
import { commitFiles, git } from "../../shared/git.ts";
import type { Pack } from "../../shared/kinds/kind.ts";
import { limits } from "../../shared/limits.ts";
import type { Job } from "../../shared/queue/queue.ts";
import type { Edits } from "../../shared/run/settings.ts";
import type { Sandbox, Sandboxes } from "../../shared/sandbox/sandbox.ts";

/** Waiting at the gate has no bound of its own, so this is generous. The watchdog reaps sooner. */
const LIFETIME_MS = 24 * 3_600_000;
const REMOVE_MS = 30_000;

interface Needs {
  sandboxes: Sandboxes;
  job: Job;
  pack: Pack;
  files: () => Promise<Files>;
  signal: AbortSignal;
}

export class Worktree implements AsyncDisposable {
  /** Whether anything was written since the candidate was last taken. */
  hasEdits = false;
  readonly isEditable: (path: string) => boolean;
  readonly #needs: Needs;
  #sandbox: Sandbox | undefined;

  constructor(needs: Needs) {
    const matches = matcher(needs.pack.editable);
    this.isEditable = (path) => matches(path) && !isGit(path);
    this.#needs = needs;
  }

  async read(path: string): Promise<File | undefined> {
    return (await (await this.#open()).read((found) => found === path, limits.problem)).get(path);
  }

  async list(): Promise<string[]> {
    const paths: string[] = [];
    const note = (path: string): boolean => {
      if (!isGit(path)) paths.push(path);
      return false;
    };
    await (await this.#open()).read(note, limits.problem);
    return paths.sort();
  }

  async apply(edits: Edits): Promise<void> {
    const sandbox = await this.#open();
    this.hasEdits = true;
    const removed = edits.flatMap(([path, text]) => (text === null ? [path] : []));
    if (removed.length > 0) {
      await sandbox.exec(["rm", "-rf", "--", ...removed], {
        timeoutMs: REMOVE_MS,
        signal: this.#needs.signal,
      });
    }
    // A file that is rewritten stays executable if it was.
    const original = await this.#needs.files();
    const written = edits.flatMap(([path, text]): [string, File][] => {
      const mode = original.get(path)?.mode === "executable" ? "executable" : "file";
      return text === null ? [] : [[path, { ...textFile(text), mode }]];
    });
    await sandbox.write(new Map(written));
  }

  async takeCandidate(): Promise<Files> {
    this.hasEdits = false;
    return (await this.#open()).read(this.isEditable, limits.candidate);
  }

  /** The sandbox starts on first need and lasts for the attempt. */
  async #open(): Promise<Sandbox> {
    const { sandboxes, job, pack, files } = this.#needs;
    const spec = { attemptId: job.attemptId, lifetimeMs: LIFETIME_MS, ...pack.resources };
    this.#sandbox ??= await sandboxes.open({ ...spec, files: await files() });
    return this.#sandbox;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#sandbox?.[Symbol.asyncDispose]();
  }
}

function isGit(path: string): boolean {
  return path.split("/").includes(".git");
}

/** The files with a repository of their own, whose one commit holds them. The image needs no git. */
export async function checkOut(visible: Files, from: Files): Promise<Files> {
  const files = filterFiles(new Map([...visible, ...from]), (path) => !isGit(path));
  using scratch = mkdtempDisposableSync(join(tmpdir(), "pawl-checkout-"));
  await git(scratch.path, ["init", "--quiet", "--template=", "--initial-branch=main"]);
  await commitFiles(scratch.path, {
    message: "The champion\n",
    files,
    isFirst: true,
    atMs: Date.now(),
  });
  await git(scratch.path, ["read-tree", "HEAD"]);
  const unlimited = {
    name: "a repository",
    bytes: Number.POSITIVE_INFINITY,
    fileCount: Number.POSITIVE_INFINITY,
  };
  return new Map([...files, ...readFolder(scratch.path, isGit, unlimited)]);
}
