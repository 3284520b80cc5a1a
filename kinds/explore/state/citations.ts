/** What a branch may cite, and whether a quotation really stands there. */
import type { Files, ReadBlob } from "../../../shared/base/files.ts";
import { decodeText } from "../../../shared/base/text.ts";
import { fromTree } from "../../../shared/base/trees.ts";
import type { Note } from "../notes/note.ts";
import type { Evidence, Problem, Proposal } from "../schemas/records.ts";
import type { Run } from "./state.ts";

/** A shorter quotation would be found almost anywhere. */
const LEAST_QUOTE_CHARS = 12;
const PLACE = /^repo\/(.+?):(\d+)(?:-(\d+))?$/;

const shelves = new WeakMap<Problem, { notes: Files; repository: Files }>();

export function readCitable(problem: Problem, read: ReadBlob): { notes: Files; repository: Files } {
  const { notes, repository } = problem.trees;
  const shelf = shelves.get(problem) ?? {
    notes: fromTree(notes, read),
    repository: repository ? fromTree(repository, read) : new Map(),
  };
  shelves.set(problem, shelf);
  return shelf;
}

function readLines(files: Files, path: string): string[] | undefined {
  const file = files.get(path);
  return file && decodeText(file.bytes).split("\n");
}

export function readNoteText(problem: Problem, { path, from, to }: Note, read: ReadBlob): string {
  return (readLines(readCitable(problem, read).notes, path) ?? []).slice(from - 1, to).join("\n");
}

export function findNote({ notes }: Problem, source: string): Note | undefined {
  const name = source.replace(/^(id:|notes\/)/, "").normalize();
  return notes.find(({ id }) => id === name) ?? notes.find(({ path }) => path.normalize() === name);
}

/** Why the citation does not resolve, if it does not. A withheld note is as absent as any other. */
export function whyUnresolved(
  run: Run,
  { source, quote = "" }: Evidence,
  read: ReadBlob,
): string | undefined {
  if (source === undefined) return undefined;
  const page = run.kindState.pages.get(source);
  const squeeze = page ? keepLetters : normalizeWords;
  if (squeeze(quote).length < LEAST_QUOTE_CHARS)
    return `${source} is cited with no quotation of ${LEAST_QUOTE_CHARS} characters or more`;
  const missing = `the quotation from ${source} is not there`;
  if (page) {
    const text = read(page).toString();
    const isThere = [text, text.replace(/<[^<>]*>|&#?\w+;/g, "")].some((each) =>
      squeeze(each).includes(squeeze(quote)),
    );
    return isThere ? undefined : missing;
  }
  const [, path, from = "", to = from] = PLACE.exec(source) ?? [];
  const note = findNote(run.problem, source);
  const text = note
    ? readNoteText(run.problem, note, read)
    : readLines(readCitable(run.problem, read).repository, path ?? "")
        ?.slice(Math.max(0, Number(from) - 1), Number(to))
        .join("\n");
  if (text === undefined)
    return `${source} is no note's id, no repo/PATH:LINE and no URL that this run has fetched`;
  return squeeze(text).includes(squeeze(quote)) ? undefined : missing;
}

/** A promoted Org design holds zero-width spaces, which nobody would copy. */
function normalizeWords(text: string): string {
  return text.normalize().replaceAll("\u200b", "").replace(/\s+/g, " ").trim();
}

/** Markup may break a page's sentence anywhere, so only its letters and its numbers are compared. */
function keepLetters(text: string): string {
  return (
    text
      .normalize()
      .toLowerCase()
      .match(/[\p{L}\p{N}]|[.-](?=\d)/gu) ?? []
  ).join("");
}

export function listEvidence(proposal: Proposal | undefined): Evidence[] {
  return [...(proposal?.support ?? []), ...(proposal?.against ?? [])];
}

/** Two places in one file are one source. */
export function citedSources(proposal: Proposal | undefined): Set<string> {
  return new Set(
    listEvidence(proposal).flatMap(({ source }) => source?.replace(PLACE, "repo/$1") ?? []),
  );
}
