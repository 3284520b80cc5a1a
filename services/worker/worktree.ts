/** A coder's own git worktree, in its own sandbox. It holds only what the coder may see. */
import type { Refusal } from "../../shared/api.ts";
import { LimitError } from "../../shared/errors.ts";
import { changedFiles, type File, type Files, filterFiles, textFile } from "../../shared/files.ts";
import type { Pack } from "../../shared/kinds/kind.ts";
import { limits } from "../../shared/limits.ts";
import type { Job } from "../../shared/queue/queue.ts";
import type { Edits } from "../../shared/run/settings.ts";
import { place } from "../../shared/sandbox/cores.ts";
import type { ExecResult, Sandbox, Sandboxes } from "../../shared/sandbox/sandbox.ts";
import { ignoredBy, inScope, isReserved } from "../../shared/scope.ts";

/** Waiting at the gate has no bound of its own, so this is generous. The watchdog reaps sooner. */
const LIFETIME_MS = 24 * 3_600_000;
const REMOVE_MS = 30_000;

/** An agent with a shell may commit, and git insists on a name. */
const GIT_ENV = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "coder"],
    [`GIT_${role}_EMAIL`, "coder@localhost"],
  ]),
);

interface Needs {
  sandboxes: Sandboxes;
  job: Job;
  pack: Pack;
  signal: AbortSignal;
  visible: Files;
  from: Files;
  setup: Files;
  repository: () => Promise<Files>;
}

export class Worktree implements AsyncDisposable {
  readonly #needs: Needs;
  readonly #isInScope: (path: string) => boolean;
  readonly #isIgnored: (path: string) => boolean;
  #sandbox: Sandbox | undefined;

  constructor(needs: Needs) {
    this.#needs = needs;
    this.#isInScope = inScope(needs.pack.scope);
    this.#isIgnored = ignoredBy(needs.pack.scope.ignores);
  }

  get isOpen(): boolean {
    return this.#sandbox !== undefined;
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
    const { from, visible, setup, pack } = this.#needs;
    if (from.has(path) || visible.has(path)) return false;
    const isData = pack.resources.mounts?.some((mount) => mount.path === path) ?? false;
    return isReserved(path) || setup.has(path) || isData || this.#isIgnored(path);
  }

  async read(keep: (path: string) => boolean): Promise<Files> {
    return (await this.#open()).read(keep, limits.problem);
  }

  async exec(argv: string[], timeoutMs: number): Promise<ExecResult> {
    return (await this.#open()).exec(argv, { timeoutMs, signal: this.#needs.signal, env: GIT_ENV });
  }

  async apply(edits: Edits): Promise<void> {
    const removed = edits.flatMap(([path, text]) => (text === null ? [path] : []));
    if (removed.length > 0) await this.exec(["rm", "-rf", "--", ...removed], REMOVE_MS);
    // A file that is rewritten stays executable if it was.
    const written = edits.flatMap(([path, text]): [string, File][] => {
      const mode = this.#needs.from.get(path)?.mode === "executable" ? "executable" : "file";
      return text === null ? [] : [[path, { ...textFile(text), mode }]];
    });
    await (await this.#open()).write(new Map(written));
  }

  /** The files as they are, committed or not. Stray files outside the candidate are left behind. */
  async candidate(): Promise<Files | Refusal> {
    const readOnly = filterFiles(this.#needs.visible, (_, { mode }) => mode !== "folder");
    try {
      const sandbox = await this.#open();
      const found = readOnly.size > 0 ? await this.read((path) => readOnly.has(path)) : readOnly;
      const [altered] = changedFiles(found, readOnly).keys();
      if (altered)
        return {
          refused: `${altered} is read-only, but was changed or deleted. Put it back as it was`,
        };
      return await sandbox.read((path) => this.isEditable(path), limits.candidate);
    } catch (error) {
      if (error instanceof LimitError) return { refused: error.message };
      throw error;
    }
  }

  /** The sandbox starts on first need and lasts for the attempt. */
  async #open(): Promise<Sandbox> {
    const { sandboxes, job, pack, setup, visible, from, repository } = this.#needs;
    const { timing, ...resources } = pack.resources;
    this.#sandbox ??= await sandboxes.open({
      ...resources,
      attemptId: job.attemptId,
      lifetimeMs: LIFETIME_MS,
      cores: place(timing, false).cores,
      files: new Map([...setup, ...visible, ...from, ...(await repository())]),
    });
    return this.#sandbox;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#sandbox?.[Symbol.asyncDispose]();
  }
}
