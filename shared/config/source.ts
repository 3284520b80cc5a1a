/** A file that a user wrote, able to say on which line any of its keys stands. */
import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, visit } from "yaml";
import type { z } from "zod";
import { errorMessage, InputError } from "../base/errors.ts";
import { limits } from "../base/limits.ts";
import { didYouMean } from "../base/text.ts";
import { displayPath, readText } from "../base/user-files.ts";
import { explain } from "./schemas/explain.ts";
import { parseDocument, toData, YamlLimitError } from "./yaml.ts";

export type Key = readonly PropertyKey[];

export class Source {
  readonly notices: string[] = [];
  readonly path: string;
  readonly folder: string;
  readonly #name: string;
  readonly #hasLines: boolean;
  readonly #lines = new LineCounter();
  readonly #document: Document;

  /** With `text`, the file is one that Pawl made up for `path`, and its lines mean nothing to the user. */
  constructor(path: string, text?: string, mostBytes: number = limits.configBytes) {
    this.#hasLines = text === undefined;
    const written = text ?? readText(path, mostBytes);
    this.path = path;
    this.folder = dirname(path);
    this.#name = displayPath(path);
    this.#document = this.#read(written);
    const [error] = this.#document.errors;
    if (error) {
      const line = this.#lines.linePos(error.pos[0]).line;
      throw new InputError(
        `${this.#name}:${line}: ${error.message}. ${pasteFix(written) ?? yamlFixes[error.code] ?? QUOTE}`,
      );
    }
    // A seed may be too large for a double, and stays exact as a bigint.
    visit(this.#document, {
      Scalar(_, node) {
        if (typeof node.value === "bigint" && Number.isSafeInteger(Number(node.value))) {
          node.value = Number(node.value);
        }
      },
    });
  }

  /** Reports every fault at once. `misplaced` explains keys that belong in another file. */
  parse<T>(schema: z.ZodType<T>, misplaced?: (key: string) => string | undefined): T {
    const result = schema.safeParse(this.#value(), { reportInput: true });
    if (result.success) return result.data;
    const faults = explain(result.error.issues, misplaced).slice(0, 20);
    throw new InputError(faults.map(({ key, text }) => `${this.where(key)}: ${text}`).join("\n"));
  }

  /** A top-level value, before any schema has been chosen. */
  peek(name: string): unknown {
    return isMap(this.#document.contents) ? this.#document.get(name) : undefined;
  }

  /** Reads the bare numbers under these top-level keys as text, since 2501.01230 is no 2501.0123. */
  keepSpelling(...names: string[]): void {
    for (const name of names) {
      const node = this.#document.get(name, true);
      for (const item of isSeq(node) ? node.items : [node]) {
        if (isScalar(item) && typeof item.value === "number") item.value = item.source;
      }
    }
  }

  fault(key: Key, text: string): InputError {
    return new InputError(`${this.where(key)}: ${text}`);
  }

  notice(key: Key, text: string): void {
    this.notices.push(`${this.where(key)}: ${text}`);
  }

  has(key: Key): boolean {
    return this.#document.getIn(key) != null;
  }

  /** Says so for each of these keys that the file sets. */
  noticeUnused(parent: Key, names: readonly string[]): void {
    for (const key of names.map((name) => [...parent, name])) {
      if (this.has(key)) this.notice(key, "accepted, but has no effect yet");
    }
  }

  /** `file:line: key`. A key that is absent has the line of the nearest one that is there. */
  where(key: Key): string {
    if (!this.#hasLines) return this.#name;
    let node: unknown = this.#document.contents;
    let offset = 0;
    for (const part of key) {
      const pair = isMap(node)
        ? node.items.find((item) => isScalar(item.key) && String(item.key.value) === part)
        : undefined;
      node = isSeq(node) ? node.items[Number(part)] : pair?.value;
      const mark = pair?.key ?? node;
      if (isNode(mark)) offset = mark.range?.[0] ?? offset;
    }
    const name = key.map((part) => (typeof part === "number" ? `[${part}]` : `.${String(part)}`));
    const line = Math.max(1, this.#lines.linePos(offset).line);
    return `${this.#name}:${line}${key.length > 0 ? `: ${name.join("").slice(1)}` : ""}`;
  }

  #read(text: string): Document {
    try {
      return parseDocument(text, {
        lineCounter: this.#lines,
        intAsBigInt: true,
        merge: true,
        prettyErrors: false,
        logLevel: "error",
      });
    } catch (error) {
      if (!(error instanceof YamlLimitError)) throw error;
      throw new InputError(`${this.#name}:${error.line}: ${error.message}.`);
    }
  }

  #value(): unknown {
    try {
      return toData(this.#document);
    } catch (error) {
      throw new InputError(`${this.#name}: ${errorMessage(error)}. ${QUOTE}`);
    }
  }
}

const QUOTE = 'Check the indentation, and quote a value that starts with { or * or holds ": ".';

const yamlFixes: Record<string, string> = {
  DUPLICATE_KEY: "Keep one of the two.",
  TAB_AS_INDENT: "Indent with spaces.",
  MULTIPLE_DOCS: 'Remove the "---" line.',
  BAD_DQ_ESCAPE: "Use single quotes, or forward slashes in a path.",
};

/** What text that was pasted from a web page brings with it. */
function pasteFix(text: string): string | undefined {
  if (/^```/m.test(text)) return "Remove the Markdown fence (```).";
  return text.includes("\u00a0") ? "Replace the non-breaking spaces with plain ones." : undefined;
}

/** Paths are relative to the run file, or else to the working directory. */
export function locate(source: Source, key: Key, target: string): string {
  const places = [...new Set([resolve(source.folder, target), resolve(target)])];
  const found = places.find((place) => existsSync(place));
  if (found) return found;
  const neighbours = places
    .map((place) => dirname(place))
    .filter((folder) => existsSync(folder) && statSync(folder).isDirectory())
    .flatMap((folder) => readdirSync(folder));
  const fix = target.includes("\\")
    ? " Use forward slashes."
    : didYouMean(basename(target), neighbours);
  throw source.fault(key, `found nothing at ${places.map(displayPath).join(" or ")}.${fix}`);
}
