/** The champion as files. Nothing is overwritten or removed unless the run itself holds a copy of it. */

import * as fs from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { InputError } from "../../shared/base/errors.ts";
import type { File, Files } from "../../shared/base/files.ts";
import { changedPaths } from "../../shared/base/files.ts";
import { listed } from "../../shared/base/text.ts";
import { isWithin } from "../../shared/sandbox/toolchains.ts";
import type { Change, Exported } from "./change.ts";
import { type Write, writeAll } from "./write-all.ts";

export interface Origin {
  /** The folder that the candidate's paths were read from. */
  home: string;
  /** What each earlier champion changed, since the user may have exported it already. */
  earlier: Files[];
}

/** What is at a path now. `other` is a device, or a link that leads nowhere or outside. */
type Found = { bytes: Buffer; permissions: number; place: string } | "nothing" | "other";

type Action = "write" | "remove" | "done" | "leave" | "conflict";

/** A lone file goes to `target` itself, unless that names a folder. */
export function exportFiles(change: Change, origin: Origin, target: string): Exported {
  const home = realPath(origin.home);
  const place = realPath(target);
  const [lone, ...others] = new Set([...change.before.keys(), ...change.after.keys()]);
  const file = lone === undefined ? undefined : change.after.get(lone);
  if (lone === undefined || !file || others.length > 0 || isFolder(target))
    return exportTree(change, origin.earlier, place, place === home);
  if (!isWithin(home, place) && basename(target) !== basename(lone))
    return { written: [writeOne(file, target)] };
  const root = isWithin(home, place) ? home : dirname(place);
  const name = relative(root, place);
  const renamed = (files: Files): Files =>
    new Map([...files].flatMap(([path, each]) => (path === lone ? [[name, each]] : [])));
  return exportTree(
    { before: renamed(change.before), after: renamed(change.after) },
    origin.earlier.map(renamed),
    root,
    false,
  );
}

/** For a file that is no part of the project, such as a patch. It replaces whatever has that name. */
export function writeOne({ mode, bytes }: File, target: string, nameInFolder?: string): string {
  const path = resolve(nameInFolder && isFolder(target) ? join(target, nameInFolder) : target);
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, bytes, { mode: mode === "executable" ? 0o755 : 0o644 });
  return path;
}

function exportTree(change: Change, earlier: Files[], root: string, isHome: boolean): Exported {
  const { before, after } = change;
  const changed = new Set(changedPaths(change.before, change.after));
  const versions = [before, ...earlier];
  const paths = new Set([after, ...versions].flatMap((files) => [...files.keys()]));
  const steps = [...paths].map((path) => {
    const found = find(root, path);
    const known = versions.flatMap((files) => files.get(path) ?? []);
    const action = decide(found, after.get(path), known, {
      isChanged: changed.has(path),
      wasThere: isHome && before.has(path),
    });
    return { path, found, action };
  });
  const pathsOf = (...actions: Action[]): string[] =>
    steps.filter(({ action }) => actions.includes(action)).map(({ path }) => path);
  if (pathsOf("conflict").length > 0)
    throw new InputError(
      `that would undo what changed in ${listed(pathsOf("conflict"))} since the run began, so nothing was written. Use --as patch or --as branch, or export to a new folder.`,
    );

  const writes = steps.flatMap(({ path, found, action }): Write[] => {
    const file = after.get(path);
    if (!file || !["write", "done"].includes(action)) return [];
    if (typeof found === "string") return [{ place: join(root, path), ...file }];
    const permissions = choosePermissions(found.permissions, before.get(path), file);
    const isAsWanted = action === "done" && permissions === found.permissions;
    return isAsWanted ? [] : [{ place: found.place, ...file, permissions }];
  });
  const removed = pathsOf("remove").map((path) => join(root, path));
  writeAll(root, removed, writes);

  const isListed = ({ path, action }: (typeof steps)[number]): boolean =>
    action === "write" || (action === "done" && (!isHome || changed.has(path)));
  const left = pathsOf("leave").filter((path) => after.has(path));
  return {
    written: steps.filter(isListed).map(({ path }) => join(root, path)),
    removed,
    notes:
      left.length > 0
        ? [
            `the champion was measured without your later changes to ${listed(left)}, which were left as they are`,
          ]
        : [],
  };
}

/** `known` holds each version of the file that the run could give back. */
function decide(
  found: Found,
  wanted: File | undefined,
  known: File[],
  { isChanged, wasThere }: { isChanged: boolean; wasThere: boolean },
): Action {
  const usersOwn = isChanged ? "conflict" : "leave";
  if (found === "nothing") return !wanted ? "leave" : wasThere ? usersOwn : "write";
  if (found === "other") return usersOwn;
  if (wanted?.bytes.equals(found.bytes)) return "done";
  if (!known.some(({ bytes }) => bytes.equals(found.bytes))) return usersOwn;
  return wanted ? "write" : "remove";
}

/** The user's own, but for a change that the champion made to whether the file can be run. */
function choosePermissions(own: number, before: File | undefined, after: File): number {
  if (before?.mode === after.mode) return own;
  return after.mode === "executable" ? own | ((own & 0o444) >> 2) : own & ~0o111;
}

/** A link is followed, as it was when the run read it, but never out of the folder. */
function find(root: string, path: string): Found {
  const place = realPath(join(root, path));
  if (!isWithin(root, place)) return "other";
  const stats = isFolder(dirname(place)) && fs.lstatSync(place, { throwIfNoEntry: false });
  // The champion's removals may empty a folder that is in a file's way. If not, the write is refused.
  if (!stats || stats.isDirectory()) return "nothing";
  if (!stats.isFile()) return "other";
  return { bytes: fs.readFileSync(place), permissions: stats.mode & 0o7777, place };
}

/** With every link resolved, as far as the path exists. */
export function realPath(path: string): string {
  const whole = resolve(path);
  return fs.existsSync(whole)
    ? fs.realpathSync(whole)
    : join(realPath(dirname(whole)), basename(whole));
}

function isFolder(target: string): boolean {
  return target.endsWith(sep) || (fs.existsSync(target) && fs.statSync(target).isDirectory());
}
