/** Adds to a folder that someone else owns: nothing of theirs is lost, and each step can be taken back. */
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { type File, parentFolders, sha256 } from "../../../shared/base/files.ts";

export class Additions {
  readonly #root: string;
  readonly #undo: (() => void)[] = [];

  constructor(root: string) {
    this.#root = root;
  }

  /** The file appears whole or not at all. Unlike a rename, a hard link never replaces a file. */
  create(path: string, { mode, bytes }: File): void {
    this.check(path);
    for (const parent of parentFolders(path)) this.#makeFolder(join(this.#root, parent));
    const target = join(this.#root, path);
    const temporary = this.#temporaryFor(path);
    this.sweep(path);
    try {
      fs.writeFileSync(temporary, bytes, {
        flag: "wx",
        flush: true,
        mode: mode === "executable" ? 0o777 : 0o666,
      });
      fs.linkSync(temporary, target);
      this.#undo.push(() => {
        if (fs.readFileSync(target).equals(bytes)) fs.unlinkSync(target);
      });
    } finally {
      this.sweep(path);
    }
    sync(dirname(target));
  }

  /** Gives a file that holds `before` its new text, whole or not at all. */
  extend(path: string, before: Buffer, after: Buffer): void {
    this.#swap(path, before, after);
    this.#undo.push(() => this.#swap(path, after, before));
    sync(dirname(join(this.#root, path)));
  }

  #swap(path: string, expected: Buffer, bytes: Buffer): void {
    this.check(path);
    const target = join(this.#root, path);
    const temporary = this.#temporaryFor(path);
    // A rename would get round the file's own permissions.
    fs.accessSync(target, fs.constants.W_OK);
    this.sweep(path);
    try {
      fs.writeFileSync(temporary, bytes, { flag: "wx", flush: true });
      fs.chmodSync(temporary, fs.statSync(target).mode);
      if (!fs.readFileSync(target).equals(expected))
        throw new Error(`${path} has just been edited. Try again`);
      fs.renameSync(temporary, target);
    } finally {
      this.sweep(path);
    }
  }

  /** Whether the file exists. Throws if anything but real folders and a plain file is on the way. */
  check(path: string): boolean {
    for (const part of [...parentFolders(path), path]) {
      const stats = fs.lstatSync(join(this.#root, part), { throwIfNoEntry: false });
      if (!stats) return false;
      if (stats.isSymbolicLink()) throw new Error(`${part} is a symbolic link`);
      if (part === path ? !stats.isFile() : !stats.isDirectory()) {
        throw new Error(`${part} is not a ${part === path ? "file" : "folder"}`);
      }
    }
    return true;
  }

  /** Removes the temporary file that a crash in `create` may have left. */
  sweep(path: string): void {
    fs.rmSync(this.#temporaryFor(path), { force: true });
  }

  /** Removes what was created, except what the owner has changed or filled since. */
  undo(): void {
    for (const step of this.#undo.splice(0).toReversed()) {
      try {
        step();
      } catch {
        // The failure that led here is the one to report.
      }
    }
  }

  #temporaryFor(path: string): string {
    return join(this.#root, dirname(path), `.pawl-${sha256(path).slice(0, 16)}.tmp`);
  }

  #makeFolder(folder: string): void {
    if (fs.existsSync(folder)) return;
    fs.mkdirSync(folder);
    this.#undo.push(() => fs.rmdirSync(folder));
    sync(dirname(folder));
  }
}

function sync(folder: string): void {
  const file = fs.openSync(folder, "r");
  try {
    fs.fsyncSync(file);
  } finally {
    fs.closeSync(file);
  }
}
