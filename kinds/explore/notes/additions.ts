/** Adds to a folder that someone else owns: nothing is replaced, and each step can be taken back. */
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { parentFolders, sha256 } from "../../../shared/base/files.ts";

const { O_APPEND, O_NOFOLLOW, O_NONBLOCK, O_RDWR } = fs.constants;

export class Additions {
  readonly #root: string;
  readonly #undo: (() => void)[] = [];

  constructor(root: string) {
    this.#root = root;
  }

  /** The file appears whole or not at all. Unlike a rename, a hard link never replaces a file. */
  create(path: string, bytes: Buffer): void {
    this.check(path);
    for (const parent of parentFolders(path)) this.#makeFolder(join(this.#root, parent));
    const target = join(this.#root, path);
    const temporary = this.#temporaryFor(path);
    this.sweep(path);
    try {
      fs.writeFileSync(temporary, bytes, { flag: "wx", flush: true });
      fs.linkSync(temporary, target);
      this.#undo.push(() => {
        if (fs.readFileSync(target).equals(bytes)) fs.unlinkSync(target);
      });
    } finally {
      this.sweep(path);
    }
    sync(dirname(target));
  }

  /** Appends a line with the file's own line ending, in one write. */
  appendLine(path: string, line: string): void {
    this.check(path);
    const file = fs.openSync(join(this.#root, path), O_RDWR | O_APPEND | O_NOFOLLOW | O_NONBLOCK);
    let [size, written] = [0, 0];
    try {
      const before = fs.readFileSync(file);
      const text = before.toString();
      const ending = /\r\n|\n|\r/.exec(text)?.[0] ?? "\n";
      const start = /(^\uFEFF?|[\r\n])$/.test(text) ? "" : ending;
      const bytes = Buffer.from(start + line + ending);
      size = before.length;
      while (written < bytes.length) written += fs.writeSync(file, bytes, written);
      fs.fsyncSync(file);
    } catch (error) {
      // Any other size means that the owner has written too, and their bytes must stay.
      if (written > 0 && fs.fstatSync(file).size === size + written) fs.ftruncateSync(file, size);
      throw error;
    } finally {
      fs.closeSync(file);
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
