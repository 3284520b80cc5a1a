/** Forms of a candidate that should score as well as it does: with other seeds, or with an edit that does nothing. */
import type { File, Files } from "../../../shared/base/files.ts";
import { isCode } from "../../../shared/base/source-files.ts";

const COMMENTS: [paths: RegExp, mark: string][] = [
  [/\.(py[xi]?|pxd|rb|(ba|z)?sh|pl|r|jl|nim|exs?)$/i, "#"],
  [/\.([cm]?[jt]sx?|rs|go|c|cc|cpp|cxx|h|hh|hpp|cuh?|java|kts?|scala|cs|dart|zig|swift)$/i, "//"],
  [/\.(lua|hs|lean)$/i, "--"],
];

const GENERATOR =
  "\\w*seed\\w*|s?rand(?:om|48)?_?r?(?<!\\brand|\\brandom)|Random(?:State)?|default_rng|PRNGKey|PCG64|NewSource|mulberry32|(?:mt19937\\w*|minstd_rand0?|default_random_engine) +\\w+";
const SEED_NAME = "\\w*seed|seed_?(?:value|\\d+)|(?:random|rand|p?rng|lcg)_?state|salt";

/** Latin-1 keeps every byte, whatever the file's encoding. */
function edited(file: File, change: (text: string) => string): File {
  const before = file.bytes.toString("latin1");
  const after = change(before);
  return after === before ? file : { mode: file.mode, bytes: Buffer.from(after, "latin1") };
}

/** A file in a language whose comments are not known is left as it is. */
export function appendComment(path: string, file: File, text: string): File {
  const [, mark] = COMMENTS.find(([paths]) => paths.test(path)) ?? [];
  const lines = text.split(/[\r\n]+/).map((line) => `${mark} ${line.replace(/[^ -~]|\\$/g, "")}\n`);
  return mark ? edited(file, (source) => `${source}\n${lines.join("")}`) : file;
}

/** Every `key` adds the same number of bytes, so a score that is the text's size is the same for all of them. */
export function withHarmlessEdit(files: Files, paths: readonly string[], key: number): Files {
  const tag = String(key).padStart(10, "0");
  const changes = paths.flatMap((path): [string, File][] => {
    const file = files.get(path);
    if (!file) return [];
    const commented = appendComment(path, file, tag);
    // Noise may follow the syntax tree or the bytecode, which no comment reaches.
    const statement = path.endsWith(".py") ? `_edit_${tag} = None\n` : "";
    return [[path, edited(commented, (source) => source + statement)]];
  });
  return new Map([...files, ...changes]);
}

/** Each seed that is written in the code becomes one that depends only on `key` and its place. */
export function withOtherSeeds(files: Files, paths: readonly string[], key: number): Files {
  const changes = paths.flatMap((path): [string, File][] => {
    const file = files.get(path);
    return file && isCode(path) ? [[path, edited(file, (source) => reseed(source, key))]] : [];
  });
  return new Map([...files, ...changes]);
}

function reseed(source: string, key: number): string {
  const given = new RegExp(
    `\\b(?:${GENERATOR})\\s*[({]\\s*(?:\\w+=)?([A-Za-z_]\\w*)\\s*[)}]`,
    "gi",
  );
  const names = [SEED_NAME, ...[...source.matchAll(given)].map(([, name]) => name)].join("|");
  const assigned = `\\b(?:${names})["']?(?: *: *\\w+)? *(?::?=|:) *|#define +(?:${names}) +`;
  const passed = `\\b(?:${GENERATOR})\\s*[({]\\s*`;
  const literal = new RegExp(`(${assigned}|${passed})(?:0x[\\da-f]+|\\d[\\d_]*)(?![\\d.])`, "gi");
  let count = 0;
  return source.replace(
    literal,
    (_, start: string) => `${start}${1 + ((key + count++) % (2 ** 31 - 2))}`,
  );
}
