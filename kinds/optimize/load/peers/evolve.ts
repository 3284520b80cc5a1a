/** The layout that OpenEvolve and ShinkaEvolve share: an evaluator, a config and one program. */
import { chooseConfig } from "./config.ts";
import { HOME, type Options, type Peer, type Translation } from "./peer.ts";
import { choosePacker, chooseProgram, findPrograms } from "./program.ts";

export interface Format {
  name: string;
  /** Like `seed`, the program to improve, this is a name without its extension. */
  evaluator: string;
  seed: string;
  configPrefix: string;
  /** Like `standIns`, relative to the `python` folder. */
  runner: string;
  standIns: string[];
  read(folder: string, configPath: string | undefined, evaluator?: string): Settings;
}

export interface Settings {
  description: string | undefined;
  timeoutSeconds: number;
  /** For the runner. */
  flags: string[];
  notices: string[];
}

export function asPeer(format: Format): Peer {
  return {
    name: format.name,
    layout: `${format.evaluator}.py and ${format.seed}.<ext>`,
    recognizes: (_, names) =>
      findEvaluator(format, names) !== undefined && findPrograms(format.seed, names).length > 0,
    translate: (folder, names, options) => translate(format, folder, names, options),
  };
}

/** The file of the usual name, or else the only one with a suffix, such as evaluator_stub.py. */
export function findEvaluator({ evaluator }: Format, names: string[]): string | undefined {
  if (names.includes(`${evaluator}.py`)) return `${evaluator}.py`;
  const others = names.filter((name) => name.startsWith(`${evaluator}_`) && name.endsWith(".py"));
  return others.length === 1 ? others[0] : undefined;
}

function translate(format: Format, folder: string, names: string[], options: Options): Translation {
  const evaluator = findEvaluator(format, names) ?? "";
  const program = chooseProgram(folder, format.seed, names, { ...options, evaluator });
  const packer = choosePacker(folder, program, names, options.pack);
  const config = chooseConfig(folder, format.configPrefix, names, options.config);
  const settings = format.read(folder, config.path, evaluator);
  const metric = options.metric ?? "combined_score";
  return {
    problem: {
      description: settings.description,
      candidate: program,
      score: { metric, direction: "maximize" },
      timeout_seconds: settings.timeoutSeconds,
    },
    benchmark: `{python} ${HOME}/${format.runner} {candidate}`,
    flags: [
      `--evaluator=${evaluator}`,
      `--metric=${metric}`,
      ...(packer ? [`--pack=${packer}`] : []),
      ...settings.flags,
    ],
    scripts: [format.runner, "pawl_launch.py", ...format.standIns],
    choice: `${config.choice}. The program is ${program}${packer ? `, packed by ${packer}` : ""}`,
    notices: settings.notices,
  };
}
