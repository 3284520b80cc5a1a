/** Source as a prompt shows it. */
import { structuredPatch } from "diff";
import {
  changedFiles,
  decodeEditable,
  type File,
  type Files,
  fileSize,
} from "../../../shared/base/files.ts";
import { fenced, keepStart } from "../../../shared/base/text.ts";

const LISTED_FILES = 200;
const LIST_CHARS = 8_000;
/** A smaller file costs little to send again, and is easier to read as it now is. */
const LARGE_BYTES = 4_000;
/** Past these, a comparison would hold up the scheduler. */
const MOST = { edits: 200, fileBytes: 256 * 1024 };

interface Shown {
  /** Large files as the baseline has them. This stays the same as champions change, so vendors keep it cached. */
  original: string;
  /** How the files differ from those, and all the others. */
  current: string;
}

/** Whole files while they fit, in the order given, and the names of the rest. */
export function showSource(files: Files, chars: number, baseline: Files = new Map()): Shown {
  const changed = changedFiles(baseline, files);
  const original = new Map<string, File>();
  const current: string[] = [];
  const unshown: string[] = [];
  let room = chars;
  for (const [path, file] of files) {
    const cost = fileSize(file) + path.length + 16;
    if (cost > room || file.bytes.includes(0)) {
      unshown.push(path);
      continue;
    }
    room -= cost;
    const old = cost > LARGE_BYTES ? baseline.get(path) : undefined;
    const diff = old && changed.has(path) ? diffLines(old, file, 3)?.join("\n") : "";
    if (old && diff !== undefined && diff.length < cost / 4) {
      original.set(path, old);
      const name = JSON.stringify(path);
      current.push(
        diff ? `${name} is as above, with these changes:\n${fenced(diff)}` : `${name} is as above.`,
      );
    } else current.push(showFile(path, file));
  }
  if (unshown.length > 0) current.push(`Too large to show here:\n${listFiles(unshown)}`);
  const inOrder = [...original].sort(([a], [b]) => (a < b ? -1 : 1));
  return {
    original: inOrder.map(([path, file]) => showFile(path, file)).join("\n\n"),
    current: current.join("\n\n"),
  };
}

function showFile(path: string, { bytes }: File): string {
  return `${JSON.stringify(path)}\n${fenced(decodeEditable(bytes))}`;
}

/** Undefined for files that are binary, too large or too different. */
export function diffLines(
  before: File | undefined,
  after: File | undefined,
  context: number,
): string[] | undefined {
  const sides = [before, after].map((file) => file?.bytes ?? Buffer.alloc(0));
  if (sides.some((bytes) => bytes.length > MOST.fileBytes || bytes.includes(0))) return undefined;
  const [old = "", now = ""] = sides.map(decodeEditable);
  const patch = structuredPatch("", "", old, now, "", "", { context, maxEditLength: MOST.edits });
  return patch?.hunks.flatMap(({ oldStart, lines }) => [`@@ line ${oldStart}`, ...lines]);
}

export function listFiles(paths: string[]): string {
  const more = paths.length > LISTED_FILES ? [`and ${paths.length - LISTED_FILES} more`] : [];
  return fenced(keepStart([...paths.slice(0, LISTED_FILES), ...more].join("\n"), LIST_CHARS));
}
