/**
 * A coder's own git worktree, which holds only what the coder may see. It stays in memory until a
 * command is to run in it, and from then on is in the coder's own sandbox.
 */

import { withEnvironment } from "../../../shared/base/environment.ts";
import { LimitError } from "../../../shared/base/errors.ts";
import {
  changedFiles,
  detectEncoding,
  type File,
  type Files,
  filterFiles,
  parentFolders,
  tally,
  textFile,
} from "../../../shared/base/files.ts";
import { limits, type TreeLimit } from "../../../shared/base/limits.ts";
import { ignoredBy, inScope, isReserved } from "../../../shared/base/scope.ts";
import type { Edits } from "../../../shared/events/settings.ts";
import type { Job } from "../../../shared/queue/queue.ts";
import type { Context } from "../../../shared/run/context.ts";
import type { Refusal } from "../../../shared/run/moves.ts";
import { place } from "../../../shared/sandbox/cores.ts";
import type {
  ExecOptions,
  ExecResult,
  Sandbox,
  Sandboxes,
} from "../../../shared/sandbox/sandbox.ts";

/** Waiting at the gate has no bound of its own, so this is generous. The watchdog reaps sooner. */
export const LIFETIME_MS = 24 * 3_600_000;
const REMOVE_MS = 30_000;
const SET_UP_AGO_MS = 30 * 60_000;

/** An agent with a shell may commit, and git insists on a name. */
const GIT_ENV = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "coder"],
    [`GIT_${role}_EMAIL`, "coder@localhost"],
  ]),
);

interface Needs {
  sandboxes: Pick<Sandboxes, "open">;
  job: Job;
  context: Context;
  signal: AbortSignal;
  visible: Files;
  from: Files;
  setup: Files;
  repository: () => Promise<Files>;
  readTree: (tree: string) => Promise<Files>;
}

/** An agent's own editor may read every file as UTF-8, and so lose the bytes that are not. */
function isGarbled(old: File | undefined, { bytes }: File): boolean {
  if (!old || detectEncoding(old.bytes) === "utf8" || detectEncoding(bytes) !== "utf8")
    return false;
  return bytes.includes("\uFFFD") && !old.bytes.includes("\uFFFD");
}

export class Worktree implements AsyncDisposable {
  readonly #needs: Needs;
  readonly #isInScope: (path: string) => boolean;
  readonly #isIgnored: (path: string) => boolean;
  #sandbox: Promise<Sandbox> | undefined;
  #building: Promise<void> | undefined;
  /** The files that the build made or rewrote. */
  readonly #built = new Set<string>();
  #unopened: Map<string, File> | undefined;

  constructor(needs: Needs) {
    this.#needs = needs;
    this.#isInScope = inScope(needs.context.scope);
    this.#isIgnored = ignoredBy(needs.context.scope.ignores);
  }

  get isUsed(): boolean {
    return this.#unopened !== undefined;
  }

  get #files(): Map<string, File> {
    if (this.#unopened) return this.#unopened;
    const { setup, visible, from } = this.#needs;
    const mtimeMs = Date.now() - SET_UP_AGO_MS;
    // As at the gate, what the set-up made must look older than the candidate that it was made from.
    const old = [...setup, ...visible].map(([path, file]) => [path, { ...file, mtimeMs }] as const);
    this.#unopened = new Map([...old, ...from]);
    return this.#unopened;
  }

  /** Whether a file at this path would be part of the candidate. */
  isEditable(path: string): boolean {
    const { from, visible } = this.#needs;
    return (
      from.has(path) || (this.#isInScope(path) && !visible.has(path) && !this.isGenerated(path))
    );
  }

  /** Made by git, by the set-up or by a build, and so of no interest in a listing. */
  isGenerated(path: string): boolean {
    const { from, visible, setup, context } = this.#needs;
    if (from.has(path) || (visible.has(path) && !isReserved(path))) return false;
    const isData = context.resources.mounts?.some((mount) => mount.path === path) ?? false;
    return (
      isReserved(path) ||
      setup.has(path) ||
      this.#built.has(path) ||
      isData ||
      this.#isIgnored(path)
    );
  }

  /** For a coder whose worktree is on its own disk. */
  adopt(files: Files): void {
    this.#unopened = new Map(files);
  }

  /** The files that the attempt starts with. */
  async checkout(): Promise<Files> {
    const { setup, visible, from, repository } = this.#needs;
    return new Map([...setup, ...visible, ...from, ...(await repository())]);
  }

  async root(): Promise<string> {
    return (await this.#open()).workspace;
  }

  async read(keep: (path: string) => boolean, limit: TreeLimit = limits.problem): Promise<Files> {
    if (this.#sandbox) return (await this.#sandbox).read(keep, limit);
    const kept = filterFiles(this.#files, (path, { mode }) => mode !== "folder" && keep(path));
    const count = tally(limit);
    for (const [path, { bytes }] of kept) count(path, bytes.length);
    return kept;
  }

  async write(files: Files): Promise<void> {
    if (this.#sandbox) return (await this.#sandbox).write(files);
    for (const [path, file] of files) {
      for (const parent of parentFolders(path)) this.#files.delete(parent);
      for (const inner of this.#files.keys())
        if (inner.startsWith(`${path}/`)) this.#files.delete(inner);
      this.#files.set(path, file);
    }
  }

  async exec(
    argv: string[],
    timeoutMs: number,
    stop?: AbortSignal,
    tunnel?: ExecOptions["tunnel"],
  ): Promise<ExecResult> {
    const signal = stop ? AbortSignal.any([this.#needs.signal, stop]) : this.#needs.signal;
    const words = withEnvironment(this.#needs.context.resources.env, argv);
    return (await this.#open()).exec(words, { timeoutMs, signal, env: GIT_ENV, tunnel });
  }

  /** Runs the context's build, once. One that fails is left for the agent to find. */
  build(): Promise<void> {
    this.#building ??= this.#runBuild();
    return this.#building;
  }

  async #runBuild(): Promise<void> {
    const { build } = this.#needs.context;
    if (!build) return;
    const before = await this.#modificationTimes();
    await this.exec(build.argv, build.timeoutMs);
    for (const [path, mtimeMs] of await this.#modificationTimes())
      if (before.get(path) !== mtimeMs) this.#built.add(path);
  }

  async #modificationTimes(): Promise<Map<string, number>> {
    const times = new Map<string, number>();
    // The sandbox asks about each file in turn, and none is wanted.
    const note = (path: string, mtimeMs: number): boolean => {
      times.set(path, mtimeMs);
      return false;
    };
    await (await this.#open()).read(note, limits.problem);
    return times;
  }

  async apply(edits: Edits): Promise<void> {
    const removed = edits.flatMap(([path, text]) => (text === null ? [path] : []));
    if (removed.length > 0) await this.exec(["rm", "-rf", "--", ...removed], REMOVE_MS);
    // A file that is rewritten stays executable if it was.
    const written = edits.flatMap(([path, text]): [string, File][] => {
      const mode = this.#needs.from.get(path)?.mode === "executable" ? "executable" : "file";
      return text === null ? [] : [[path, { ...textFile(text), mode }]];
    });
    await this.write(new Map(written));
  }

  /** The files as they are, committed or not. Stray files outside the candidate are left behind. */
  async candidate(): Promise<Files | Refusal> {
    const readOnly = filterFiles(
      this.#needs.visible,
      (path, { mode }) => mode !== "folder" && !this.#built.has(path),
    );
    try {
      const found = readOnly.size > 0 ? await this.read((path) => readOnly.has(path)) : readOnly;
      const [altered] = changedFiles(found, readOnly).keys();
      if (altered)
        return {
          refused: `${altered} is read-only, but was changed or deleted. Put it back as it was`,
        };
      const files = await this.read((path) => this.isEditable(path), limits.candidate);
      const [garbled] = filterFiles(files, (path, file) =>
        isGarbled(this.#needs.from.get(path), file),
      ).keys();
      if (!garbled) return files;
      return {
        refused: `${garbled} is not UTF-8, and an edit replaced some of its bytes with U+FFFD. Restore it with git, and edit it with a tool that keeps bytes, such as sed`,
      };
    } catch (error) {
      if (error instanceof LimitError) return { refused: error.message };
      throw error;
    }
  }

  /** The sandbox lasts for the attempt. */
  #open(): Promise<Sandbox> {
    const { sandboxes, job, context, signal, readTree, repository } = this.#needs;
    const { timing, env: _, ...resources } = context.resources;
    const spec = {
      ...resources,
      runId: job.runId,
      attemptId: job.attemptId,
      lifetimeMs: LIFETIME_MS,
      signal,
      readTree,
      cores: place(timing, false).cores,
    };
    const files = this.#files;
    this.#sandbox ??= repository().then((git) =>
      sandboxes.open({ ...spec, files: new Map([...files, ...git]) }),
    );
    return this.#sandbox;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    // One that failed to open has already failed the attempt.
    await (await this.#sandbox?.catch(() => undefined))?.[Symbol.asyncDispose]();
  }
}
