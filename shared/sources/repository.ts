/** The files of one commit. Nothing is checked out, so nothing in the repository runs. */
import { lookup } from "node:dns/promises";
import { mkdir, mkdtemp, writeFile } from "node:fs/promises";
import { isIP } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { errorMessage, InputError } from "../base/errors.ts";
import type { Files } from "../base/files.ts";
import { removeFolder } from "../base/folder.ts";
import { checkedAddresses } from "../web/addresses.ts";
import { objectionTo, toProvenance } from "../web/fetch.ts";
import { untar } from "./archive.ts";
import { confinedGit, GitError, type GitOptions } from "./confined-git.ts";
import { ALLOW_IT, type Network } from "./download.ts";
import { acquireLimits } from "./limits.ts";

/** Overrules a repository's own attributes, by which `git archive` would drop or rewrite files. */
const AS_COMMITTED = "* -export-ignore -export-subst -text -ident -filter -working-tree-encoding\n";

/** `path` is absolute. */
export function readLocalCommit(path: string, commit: string, signal: AbortSignal): Promise<Files> {
  return readCommit(path, commit, { protocols: "file", settings: [], signal });
}

/** All of git's requests are logged as one. */
export async function fetchCommit(url: URL, commit: string, network: Network): Promise<Files> {
  const { signal } = network;
  const pinned = `${url.href}#${commit}`;
  let files: Files;
  try {
    const objection = objectionTo(url, network.sourcesFor(url));
    if (objection)
      throw new InputError(`${pinned} cannot be mirrored. This ${objection} ${ALLOW_IT}`);
    if (/[?#]/.test(url.href)) {
      throw new InputError(`${pinned} has a query or a second #. Give the URL that git clones.`);
    }
    const settings = await pinAddresses(url);
    files = await readCommit(url.href, commit, { protocols: "http:https", settings, signal });
  } catch (error) {
    signal.throwIfAborted();
    const failure = toProvenance({ kind: "failed", url: pinned, reason: errorMessage(error) });
    await network.onFetch(failure, undefined);
    throw error;
  }
  await network.onFetch({ url: pinned }, undefined);
  return files;
}

/** Settings that make git connect to the very addresses that the guard has checked. */
async function pinAddresses({ hostname, port, protocol }: URL): Promise<string[]> {
  if (isIP(hostname) || hostname.startsWith("[")) return [];
  const found = await checkedAddresses(hostname, lookup).catch((error: unknown) => {
    throw new InputError(
      `${hostname} cannot be reached, so give a local copy. ${errorMessage(error)}`,
    );
  });
  const addresses = found.map(({ address, family }) => (family === 6 ? `[${address}]` : address));
  const ownPort = protocol === "https:" ? 443 : 80;
  return [`http.curloptResolve=${hostname}:${port || ownPort}:${addresses.join(",")}`];
}

async function readCommit(
  remote: string,
  commit: string,
  options: Omit<GitOptions, "folder">,
): Promise<Files> {
  const { timeoutMs } = acquireLimits.download;
  const deadline = AbortSignal.timeout(timeoutMs);
  const signal = AbortSignal.any([options.signal, deadline]);
  const folder = await mkdtemp(join(tmpdir(), "pawl-source-"));
  const git = (...args: string[]): Promise<Buffer> =>
    confinedGit(args, { ...options, folder, signal });
  try {
    await git("init", "--quiet", "--bare", "--template=");
    await mkdir(join(folder, "info"));
    await writeFile(join(folder, "info/attributes"), AS_COMMITTED);
    await git("fetch", "--quiet", "--depth=1", "--no-tags", "--", remote, commit);
    const tar = await git("archive", "--format=tar", `${commit}^{commit}`);
    return await untar(remote, tar, { mayLinkOutside: true });
  } catch (error) {
    options.signal.throwIfAborted();
    if (!deadline.aborted && !(error instanceof GitError)) throw error;
    const why = deadline.aborted
      ? `it took more than ${timeoutMs / 1000} seconds`
      : errorMessage(error);
    throw new InputError(
      `Commit ${commit} could not be read from ${remote} (${why}). Check both. ` +
        "No redirect is followed and no password is sent, so for such a repository give a local clone.",
    );
  } finally {
    removeFolder(folder);
  }
}
