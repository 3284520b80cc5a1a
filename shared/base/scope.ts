/** Which paths make up a proposal. */
import { posix } from "node:path";
import ignore from "ignore";
import { z } from "zod";
import { matcher } from "./files.ts";

/** `include` and `exclude` hold files, folders and globs. */
export const Scope = z.object({
  include: z.array(z.string()),
  exclude: z.array(z.string()),
  /** Each `.gitignore`, by its path. A new file that one of them ignores is left out. */
  ignores: z.array(z.tuple([z.string(), z.string()])),
});
export type Scope = z.infer<typeof Scope>;

/** Git's own folder, and the one where Pawl stages its files. */
export function isReserved(path: string): boolean {
  return /(^|\/)\.git(\/|$)|^\.pawl(\/|$)/i.test(path);
}

export function inScope({ include, exclude }: Scope): (path: string) => boolean {
  const [isIncluded, isExcluded] = [matcher(include), matcher(exclude)];
  return (path) => isIncluded(path) && !isExcluded(path) && !isReserved(path) && path !== ".";
}

/** A folder's path must end with a slash. */
export function ignoredBy(ignores: Scope["ignores"]): (path: string) => boolean {
  const rules = ignores.map(([path, text]) => ({
    folder: path.slice(0, -posix.basename(path).length),
    rules: ignore({ ignorecase: false, allowRelativePaths: true }).add(text),
  }));
  return (path) =>
    /(^|\/)__pycache__\//.test(path) ||
    rules.some(
      ({ folder, rules }) =>
        path.startsWith(folder) && path !== folder && rules.ignores(path.slice(folder.length)),
    );
}

/** For coders, so it names nothing that is excluded: some of that is hidden. */
export function describeScope({ include }: Scope): string {
  return include.includes(".")
    ? "any file, and add or delete files, but for the read-only ones"
    : `only: ${include.join(", ")}`;
}
