/** The order in which a reader meets the files of a TeX document. */
import { posix } from "node:path";
import { confine } from "../base/files.ts";

const COMMENT = /(\\.)|%.*/g;
const CLASS = /\\document(class|style)\b/;
const INPUT =
  /\\(?:input|include|subfile)\s*\{([^{}]+)\}|\\input\s+([^\s{}\\]+)|\\(?:sub)?import\*?\s*\{([^{}]*)\}\s*\{([^{}]+)\}/g;

/** `main`, then what it inputs, depth first. `read` gives undefined for a file that is not there. */
export function withInputs(main: string, read: (path: string) => Buffer | undefined): string[] {
  const met = new Set<string>();
  const stack = [main];
  for (let path = stack.pop(); path !== undefined; path = stack.pop()) {
    if (met.has(path)) continue;
    met.add(path);
    // TeX looks beside the main file; the import and subfiles packages, beside the one that asks.
    const folders = [main, path].map((file) => posix.dirname(file));
    for (const name of listInputs(read(path)).toReversed()) {
      const found = folders
        .flatMap((folder) => [`${folder}/${name}.tex`, `${folder}/${name}`])
        .map(confine)
        .find((candidate) => candidate !== undefined && read(candidate));
      if (found) stack.push(found);
    }
  }
  return [...met];
}

/**
 * Every one of the files. The largest document comes first, so a paper precedes its supplement
 * and its standalone figures. Files that no document inputs come last.
 */
export function readingOrder(tex: ReadonlyMap<string, Buffer>): string[] {
  const sizeOf = (paths: string[]): number =>
    paths.reduce((sum, path) => sum + (tex.get(path)?.length ?? 0), 0);
  const documents = [...tex]
    .filter(([, bytes]) => CLASS.test(uncommented(bytes)))
    .map(([main]) => withInputs(main, (path) => tex.get(path)))
    .toSorted((a, b) => sizeOf(b) - sizeOf(a));
  return [...new Set([...documents.flat(), ...tex.keys()])];
}

function listInputs(bytes: Buffer | undefined): string[] {
  return [...uncommented(bytes).matchAll(INPUT)].map(([, braced, bare, folder = "", file = ""]) =>
    (braced ?? bare ?? posix.join(folder, file)).trim(),
  );
}

function uncommented(bytes: Buffer | undefined): string {
  return bytes?.toString().replace(COMMENT, "$1") ?? "";
}
