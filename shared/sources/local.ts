/** Sources on the operator's own disk. */
import * as fs from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { listTracked } from "../base/checkout.ts";
import { InputError } from "../base/errors.ts";
import { type File, type Files, filterFiles, tally } from "../base/files.ts";
import { readFolder } from "../base/folder.ts";
import { isSource } from "../base/source-files.ts";
import { hintsAtSecret } from "../secrets/names.ts";
import { detectFormat, isHidden, unpack } from "./formats.ts";
import { acquireLimits } from "./limits.ts";
import { HOW_TO_PIN } from "./locator.ts";
import { withInputs } from "./tex.ts";

const PAPER = /\.(tex|ltx|latex|bib|bbl|sty|cls|md|markdown|pdf|html?|xhtml)$/i;

/** The absolute path. With no `folder`, it is refused before the disk is looked at. */
export function findLocal(path: string, folder: string | undefined): string {
  if (folder === undefined) {
    throw new InputError(
      `${path} is a local path, which only the operator may name. ` +
        "Give an arXiv id, an http or https URL, or URL#COMMIT.",
    );
  }
  const typed = path.replace(/^~(?=\/|$)/, homedir);
  const places = [...new Set([resolve(folder, typed), resolve(typed)])];
  const found = places.find((place) => fs.existsSync(place));
  if (found) return found;
  const fix = path.includes("#") ? HOW_TO_PIN : "Check the path. A URL begins with https://.";
  throw new InputError(`There is no source at ${places.join(" or ")}. ${fix}`);
}

/** Where git tracks some of the folder, an untracked file is taken only if it is source or part of a paper. */
export function readLocalFolder(root: string): { files: Files; untracked: string[] } {
  const tracked = new Set(listTracked(root));
  const untracked: string[] = [];
  const isWanted = (path: string): boolean => {
    if (isHidden(path)) return false;
    if (tracked.size === 0 || tracked.has(path) || isSource(path)) return true;
    if (PAPER.test(path) && !hintsAtSecret(path)) return true;
    untracked.push(path);
    return false;
  };
  const files = readFolder(root, isWanted, acquireLimits.mirror);
  return { files: filterFiles(files, (_, { mode }) => mode !== "link"), untracked };
}

/** A TeX file brings the TeX files that it inputs from its own folder, or it would be only an outline. */
export async function readLocalFile(path: string): Promise<{ bytes: Buffer; files: Files }> {
  const name = basename(path);
  const stats = fs.statSync(path);
  if (!stats.isFile()) throw new InputError(`${path} is not a file. Save its text in one.`);
  const count = tally(acquireLimits.mirror);
  count(name, stats.size);
  const bytes = fs.readFileSync(path);
  if (detectFormat(name) !== "tex" || isHidden(name))
    return { bytes, files: await unpack(name, bytes) };

  const root = fs.realpathSync(dirname(path));
  const files = new Map<string, File>([[name, { mode: "file", bytes }]]);
  withInputs(name, (input) => {
    const place = join(root, input);
    const isWanted = !files.has(input) && detectFormat(input) === "tex" && !isHidden(input);
    if (isWanted && fs.existsSync(place) && fs.realpathSync(place) === place) {
      const found = fs.statSync(place);
      if (!found.isFile()) return undefined;
      count(input, found.size);
      files.set(input, { mode: "file", bytes: fs.readFileSync(place) });
    }
    return files.get(input)?.bytes;
  });
  return { bytes, files };
}
