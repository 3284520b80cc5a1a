/** Other tools' problem folders, read as the problem.yaml that they would have. */
import { readdirSync, readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { quote } from "shlex";
import { hasCode } from "../../../../shared/base/errors.ts";
import { type Files, textFile } from "../../../../shared/base/files.ts";
import { displayPath } from "../../../../shared/base/user-files.ts";
import { autoresearch } from "./autoresearch.ts";
import { coral } from "./coral.ts";
import { asPeer, findEvaluator } from "./evolve.ts";
import { openEvolve } from "./openevolve.ts";
import { folderFault, HOME, type Mount, type Options, type Peer } from "./peer.ts";
import { piAutoresearch } from "./pi-autoresearch.ts";
import { shinkaEvolve } from "./shinka.ts";

export interface PeerProblem {
  problem: Record<string, unknown>;
  /** The runner and its stand-ins, to be added to the problem's hidden files. */
  files: Files;
  mounts?: Mount[];
  notices: string[];
}

const EVOLVERS = [openEvolve, shinkaEvolve];
const PEERS = [...EVOLVERS.map(asPeer), coral, piAutoresearch, autoresearch];

export const PEER_LAYOUTS = PEERS.map(({ name, layout }) => `${layout} (${name})`).join("; ");

export function isPeerProblem(folder: string): boolean {
  return findPeer(folder, namesIn(folder)) !== undefined;
}

export function loadPeerProblem(folder: string, options: Options): PeerProblem {
  const names = namesIn(folder);
  const peer = findPeer(folder, names);
  if (!peer) throw folderFault(folder, `add a problem.yaml, or one of these: ${PEER_LAYOUTS}.`);
  const { problem, flags = [], scripts = [], ...rest } = peer.translate(folder, names, options);
  // Where both want the same place, the run file's data is used.
  const mounts = [
    ...new Map(
      [...(rest.mounts ?? []), ...(options.mounts ?? [])].map((mount) => [mount.path, mount]),
    ).values(),
  ];
  const pathsOf = (isVisible: boolean): string[] =>
    mounts.filter((mount) => mount.isVisible === isVisible).map(({ path }) => path);
  const texts = {
    ...Object.fromEntries(scripts.map((path) => [path, readScript(path)])),
    ...rest.inputs,
  };
  return {
    problem: {
      name: basename(resolve(folder)),
      ...problem,
      description: problem.description?.trim() || undefined,
      visible: [...(problem.visible ?? []), ...pathsOf(true)],
      hidden: [...(problem.hidden ?? []), ...pathsOf(false)],
      entrypoints: {
        setup: options.setup,
        correctness: rest.correctness,
        benchmark: [rest.benchmark, ...flags.map(literal)].join(" "),
      },
      score: { ...problem.score, direction: options.direction ?? problem.score.direction },
    },
    files: new Map(
      Object.entries(texts).map(([path, text]) => [`${HOME}/${path}`, textFile(text)]),
    ),
    mounts,
    notices: [
      `${displayPath(folder)}: read as a problem of ${peer.name}'s, ${rest.choice}`,
      ...rest.notices,
    ],
  };
}

/** An evaluator with no known program beside it comes last, and its peer then asks for the program. */
function findPeer(folder: string, names: string[]): Peer | undefined {
  const whole = PEERS.find((peer) => peer.recognizes(folder, names));
  const partial = EVOLVERS.find((format) => findEvaluator(format, names));
  return whole ?? (partial && asPeer(partial));
}

function namesIn(folder: string): string[] {
  try {
    const entries = readdirSync(folder, { withFileTypes: true });
    return entries.map((entry) => entry.name + (entry.isDirectory() ? "/" : "")).toSorted();
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR", "EACCES")) return [];
    throw error;
  }
}

/** A word that an entrypoint passes on as it is. */
export function literal(word: string): string {
  return quote(word.replace(/[{}]/g, "$&$&"));
}

function readScript(path: string): string {
  return readFileSync(join(import.meta.dirname, "python", path), "utf8");
}
