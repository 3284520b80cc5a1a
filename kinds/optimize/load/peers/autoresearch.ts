/** autoresearch's folder: a fixed prepare.py, the train.py to improve, and program.md. */
import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { limits } from "../../../../shared/base/limits.ts";
import { listed } from "../../../../shared/base/text.ts";
import { displayPath, readText } from "../../../../shared/base/user-files.ts";
import type { Options, Peer, Translation } from "./peer.ts";
import { namedPrograms } from "./program.ts";

const FILES = ["prepare.py", "train.py", "program.md"];
/** Where prepare.py keeps its data, under the home folder. */
const CACHE = ".cache/autoresearch";
/** A sandbox's own home is empty, and data can be mounted only in the working folder. */
const TRAIN = "HOME=$PWD python3 train.py";
/** The instructions end a run at ten minutes, which is twice the usual time for training. */
const LEAST_TIMEOUT_SECONDS = 600;

export const OWN_LOOP =
  "The notes below were written for an agent that runs its own experiments. Here Pawl runs and " +
  "records them, so follow the goal and the rules, and skip the steps about git, logs and looping.";

export const autoresearch: Peer = {
  name: "autoresearch",
  layout: "prepare.py, train.py and program.md",
  recognizes: (_, names) => FILES.every((name) => names.includes(name)),
  translate,
};

function translate(folder: string, names: string[], options: Options): Translation {
  const [prepare = "", train = "", program = ""] = FILES.map((name) =>
    readText(join(folder, name), limits.configBytes),
  );
  const metric = options.metric ?? "val_bpb";
  const candidate = namedPrograms(folder, names, options.program) ?? ["train.py"];
  const budgetSeconds = Number(/^TIME_BUDGET *= *(\d+)/m.exec(prepare)?.[1] ?? 0);
  const needsGpu = /\bcuda\b/.test(train) && !train.includes("cuda.is_available");

  const cache = join(homedir(), CACHE);
  const usesCache = /\.cache\W+autoresearch/.test(prepare);
  const isGiven =
    options.setup !== undefined ||
    options.mounts?.some(
      ({ path }) => `${CACHE}/`.startsWith(`${path}/`) || path.startsWith(CACHE),
    );
  const needsCache = usesCache && !isGiven;
  const hasCache = needsCache && existsSync(cache);
  const missing = `found no data in ~/${CACHE}. Run prepare.py first, or give the run file "data"`;
  return {
    problem: {
      description: `${OWN_LOOP} To train by hand, run: ${TRAIN}\n\n${program}`,
      candidate,
      visible: ["."],
      score: {
        metric,
        direction: "minimize",
        pattern: `^${metric.replace(/\W/g, "\\$&")}:[ \\t]*(\\S+)`,
        // Training has a fixed time, so a busy machine worsens the score. Real gains are far below 1%.
        timed: true,
        min_gain_pct: 0,
      },
      timeout_seconds: Math.max(LEAST_TIMEOUT_SECONDS, 2 * budgetSeconds),
      ...(needsGpu && { resources: { gpu: "any" } }),
    },
    benchmark: `sh -c '${TRAIN}'`,
    mounts: hasCache ? [{ path: CACHE, source: realpathSync(cache), isVisible: true }] : [],
    choice: `${hasCache ? `with the data in ~/${CACHE}` : "with program.md"}. Coders may change ${listed(candidate)}`,
    notices: needsCache && !hasCache ? [`${displayPath(folder)}: ${missing}`] : [],
  };
}
