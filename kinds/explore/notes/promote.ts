/** The only write to a user's notes: one numbered design, and its entry in the index. */
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join, posix } from "node:path";
import { errorMessage, InputError } from "../../../shared/base/errors.ts";
import { confine, parentFolders, sha256 } from "../../../shared/base/files.ts";
import { tryLock } from "../../../shared/base/lock.ts";
import { Additions } from "./additions.ts";
import { type Design, entryFor, findIndex, lists } from "./index-entry.ts";
import { type Entry, listFolder, readEntry } from "./listing.ts";
import { detectFormat, type Format, isUnder } from "./note.ts";
import { nextName } from "./numbering.ts";
import { parseNote } from "./parse.ts";

const LOCK_WAIT_MS = 10_000;
const EXTENSIONS = { org: "org", markdown: "md" } as const;

export interface Promotion {
  /** A UUID. It is the new note's id. */
  id: string;
  /** Untrusted. */
  title: string;
  format: Format;
  /** The whole note, given its number. It declares `id`, as its `:ID:` or in its front matter. */
  text(number: number): string;
  /** Relative to the notes folder, as `index` is. */
  designFolder: string;
  /** If undefined, the folder's own index is used, or one is made at its top. */
  index: string | undefined;
}

export interface Promoted {
  design: string;
  index: string;
  /** False if the design's file was already there. */
  isNew: boolean;
}

/**
 * Gives paths relative to the folder. Run again with the same id, it adds only what is missing.
 * Throws InputError, with nothing changed, if it cannot be done.
 */
export function promote(folder: string, promotion: Promotion): Promoted {
  const additions = new Additions(folder);
  try {
    using _lock = lock(folder);
    return write(folder, promotion, additions);
  } catch (error) {
    additions.undo();
    const message = `cannot promote into the notes folder ${folder}: ${errorMessage(error)}`;
    throw new InputError(message, { cause: error });
  }
}

/** Two promotions at once would take one number. The lock's file is kept out of the notes. */
function lock(folder: string): Disposable {
  if (!fs.existsSync(folder)) throw new Error("it does not exist");
  const key = sha256(`${process.getuid?.()} ${fs.realpathSync(folder)}`).slice(0, 16);
  const held = tryLock(join(tmpdir(), `pawl-notes-${key}.lock`), LOCK_WAIT_MS);
  if (!held) throw new Error("another promotion is writing to it");
  return held;
}

function write(folder: string, promotion: Promotion, additions: Additions): Promoted {
  const { id, title, format } = promotion;
  const entries = listFolder(folder);
  const notes = entries.filter(({ kind }) => kind === "note");
  const designFolder = writable(promotion.designFolder, entries);
  const paths = notes.map(({ stored }) => stored);
  const index = writable(
    promotion.index ?? findIndex(paths, designFolder, format) ?? `index.${EXTENSIONS[format]}`,
    entries,
  );
  if (!detectFormat(index)) throw new Error(`the index ${index} is not an .org, .md or .txt file`);
  additions.check(index);

  // The whole folder is searched, since the owner may have moved the design.
  let path = notes.find((note) => declares(note.stored, readEntry(folder, note), id))?.stored;
  const isNew = path === undefined;
  if (path === undefined) {
    const siblings = entries.filter(({ stored }) => posix.dirname(stored) === designFolder);
    const { number, stem } = nextName(
      siblings.map(({ stored }) => posix.basename(stored)),
      title,
    );
    path = posix.join(designFolder, `${stem}.${EXTENSIONS[format]}`);
    const bytes = Buffer.from(promotion.text(number));
    if (!declares(path, bytes, id)) throw new Error(`the design does not have ${id} as its id`);
    additions.create(path, bytes);
  } else if (!isUnder("implement", path)) additions.sweep(path);
  addEntry(folder, index, { path, id, title }, additions);
  return { design: path, index, isNew };
}

/** The path as the file system spells it. Throws unless a promotion may write there. */
function writable(given: string, entries: readonly Entry[]): string {
  const path = confine(given)?.normalize("NFC");
  if (path === undefined) throw new Error(`${given} is outside it`);
  if (isUnder("implement", `${path}/`)) throw new Error(`${given} is under implement/`);
  if (/(^|\/)\.[^/]/.test(path)) throw new Error(`${given} is hidden, and so would never be read`);
  const parts = [...parentFolders(path), path];
  const known = entries.findLast((entry) => parts.includes(entry.path));
  return known ? known.stored + path.slice(known.path.length) : path;
}

function declares(path: string, bytes: Buffer | undefined, id: string): boolean {
  if (!bytes?.includes(id)) return false;
  const { whole, headlines } = parseNote(path, bytes);
  return [whole, ...headlines].some((part) => part.id === id);
}

function addEntry(folder: string, index: string, design: Design, additions: Additions): void {
  const entry = entryFor(index, design);
  if (!additions.check(index)) {
    const heading = detectFormat(index) === "org" ? "#+title: Index" : "# Index";
    additions.create(index, Buffer.from(`${heading}\n\n${entry}\n`));
    return;
  }
  const bytes = fs.readFileSync(join(folder, index));
  if (bytes.includes(0)) throw new Error(`the index ${index} is not UTF-8 text`);
  additions.sweep(index);
  if (!lists(index, bytes, design)) additions.appendLine(index, entry);
}
