/** A candidate's shape: a hash of how it differs from the seed, comments and layout aside. */
import { setImmediate as breathe } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { changedFiles, type File, type Files, sha256 } from "../../shared/base/files.ts";
import { limits } from "../../shared/base/limits.ts";
import { syntaxDigest } from "./syntax/digest.ts";
import { detectLanguage, type Language } from "./syntax/languages.ts";

/** The shape of the seed, and of every candidate that differs from it in comments and layout only. */
export const SEED_SHAPE: string = sha256("[]");

/** By language and content, so that a seed's file is parsed once however often it is edited. */
const digests = new LRUCache<string, string>({ max: 4_096 });

/** Shapes are comparable only when they were taken against the same seed. */
export async function hashShape(files: Files, seed: Files): Promise<string> {
  const changed = changedFiles(seed, files);
  const removed = [...seed.keys()].filter((path) => !files.has(path));
  const rows: string[][] = [];
  let leftBytes = limits.syntax.candidateBytes;
  for (const path of [...changed.keys(), ...removed].sort()) {
    const file = changed.get(path);
    if (!file) {
      rows.push([path]);
      continue;
    }
    const old = seed.get(path);
    const cost = Math.max(file.bytes.length, old?.bytes.length ?? 0);
    const language = isParsable(file) && cost <= leftBytes ? detectLanguage(path) : undefined;
    if (language) leftBytes -= cost;
    const digest = await digestFile(file, language);
    const isSame = old?.mode === file.mode && (await digestFile(old, language)) === digest;
    if (!isSame) rows.push([path, file.mode, digest]);
  }
  return sha256(JSON.stringify(rows));
}

function isParsable({ mode, bytes }: File): boolean {
  return (mode === "file" || mode === "executable") && bytes.length <= limits.syntax.fileBytes;
}

async function digestFile(file: File, language: Language | undefined): Promise<string> {
  const content = `bytes ${sha256(file.bytes)}`;
  if (!language || !isParsable(file)) return content;
  const key = `${language.name} ${content}`;
  const known = digests.get(key);
  if (known) return known;
  // Parsing is synchronous, so heartbeats get their turn between files.
  await breathe();
  const syntax = await syntaxDigest(file.bytes, language);
  const digest = syntax ? `syntax ${syntax}` : content;
  digests.set(key, digest);
  return digest;
}
