/** A change as pieces that can each be left out. */
import { detectEncoding, type File, type Files } from "../../../shared/base/files.ts";
import { type Hunk, listHunks, readLines } from "./diff.ts";

/** One hunk of code, with the comments and blank lines that changed beside it. */
export type Piece = Hunk[];

const NEAR_LINES = 3;

export function listPieces(before: Files, after: Files): Piece[] {
  const hunks = listHunks(before, after);
  const code = hunks.filter(({ added, removed }) => ![...added, ...removed].every(isRemark));
  const ownerOf = (hunk: Hunk): Hunk =>
    code.includes(hunk) ? hunk : (code.find((other) => isNear(hunk, other)) ?? hunk);
  return [...Map.groupBy(hunks, ownerOf).values()];
}

function isRemark(line: string): boolean {
  return /^\s*(#(?!\s*(include|define|if|else|endif|pragma|\[|!\[))|\/\/|\/\*|\* |\*\/|"""|$)/.test(
    line,
  );
}

function isNear(one: Hunk, other: Hunk): boolean {
  const gap = Math.max(
    one.start - other.start - other.added.length,
    other.start - one.start - one.added.length,
  );
  return one.path === other.path && gap <= NEAR_LINES;
}

/** `after`, with these hunks undone. */
export function withoutHunks(before: Files, after: Files, undone: Hunk[]): Files {
  const files = new Map(after);
  for (const [path, hunks] of Map.groupBy(undone, (hunk) => hunk.path)) {
    const [old, fresh] = [before.get(path), after.get(path)];
    const lines = readLines(after, path);
    for (const { start, added, removed } of hunks.toSorted((a, b) => b.start - a.start))
      lines.splice(start, added.length, removed.join(""));
    const restored: File | undefined =
      old && fresh
        ? { mode: fresh.mode, bytes: Buffer.from(lines.join(""), detectEncoding(fresh.bytes)) }
        : old;
    if (restored) files.set(path, restored);
    else files.delete(path);
  }
  return files;
}
