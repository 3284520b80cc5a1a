/** The command that builds a `lang: cu` task. */
import type { Source } from "../../../../shared/config/source.ts";
import type { GpuNeed } from "../../../../shared/devices/devices.ts";
import type { Task } from "./task.ts";

export const BINARY = "eval.out";

/** What a leaderboard's submissions may count on, less the flags that only print more. */
const FLAGS = [
  "--std=c++20",
  "-O3",
  "-DNDEBUG",
  "--expt-extended-lambda",
  "--expt-relaxed-constexpr",
  "-forward-unknown-to-host-compiler",
  "-Xcompiler=-fno-strict-aliasing",
];

const ARCHITECTURES: [RegExp, string][] = [
  [/\bT4\b/i, "75"],
  [/\bA(100|30)\b/i, "80"],
  [/\bA(10G?|40)\b/i, "86"],
  [/\bL(4|40S?)\b/i, "89"],
  [/\bG?H[12]00\b/i, "90a"],
  [/\bG?B200\b/i, "100"],
];

export function nvccCommand(
  source: Source,
  { config, libraries = [] }: Task & { lang: "cu" },
  need: GpuNeed | undefined,
): string[] {
  const { sources, include_dirs = [], defines, compile_flags = [] } = config;
  const stray = compile_flags.findIndex((flag) => !flag.startsWith("-"));
  if (stray >= 0)
    throw source.fault(
      ["config", "compile_flags", stray],
      "must start with a dash. Join a flag and its value with =.",
    );
  const misnamed = Object.keys(defines).find((name) => !/^[A-Za-z_]\w*$/.test(name));
  if (misnamed !== undefined)
    throw source.fault(["config", "defines", misnamed], "must be a macro's name, such as TILE.");
  const hasTarget = compile_flags.some((flag) =>
    /^--?(arch|gencode|gpu-arch|generate-c)/.test(flag),
  );
  return [
    "nvcc",
    ...FLAGS,
    ...compile_flags,
    ...include_dirs.map((folder) => `-I${folder}`),
    ...Object.entries(defines).map(([name, value]) =>
      value === undefined ? `-D${name}` : `-D${name}=${value}`,
    ),
    ...(hasTarget || !need ? [] : compileTargets(need)),
    ...sources,
    ...libraries.map((library) => `-l${library}`),
    ...["-o", BINARY],
  ];
}

/** A build has no device to ask, so a model that is not known gets code for every generation. */
function compileTargets({ models }: GpuNeed): string[] {
  const found = models.map(
    (model) => ARCHITECTURES.find(([name]) => name.test(model.replaceAll("_", " ")))?.[1],
  );
  if (found.length === 0 || found.includes(undefined)) return ["-arch=all-major"];
  return [...new Set(found)].map((sm) => `-gencode=arch=compute_${sm},code=sm_${sm}`);
}
