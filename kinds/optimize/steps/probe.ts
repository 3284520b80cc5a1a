/** Tests the evaluator itself, with candidates that are broken or do nothing. Every one of them should fail. */

import { type Files, textFile } from "../../../shared/base/files.ts";
import { isSealed } from "../schemas/problem.ts";
import type { Outcome } from "../schemas/records.ts";
import { advantage } from "../statistics/evidence.ts";
import { findBlindCommand } from "./broken.ts";
import { check } from "./check.ts";
import { generate, judge, type Measurement, measure, onUsableSeed } from "./measure.ts";
import { build } from "./prepare.ts";
import type { Contender, Trial } from "./trial.ts";
import { withBuild } from "./trial.ts";

/** Each pattern ends just before a top-level function's first statement. */
const languages = [
  {
    paths: /\.py$/,
    opening: /^def \w+\((?:[^\n]|\n[ \t)])*?:[ \t]*(?:#.*)?\r?\n(?:[ \t]*\r?\n)*(?=([ \t]+))/gm,
    returns: ["None", "[]", "next(iter(locals().values()), None)"].map(
      (value) => `$&$1return ${value}\n`,
    ),
  },
  {
    paths: /\.[cm]?js$/,
    opening: /^(?:export )?(?:default )?(?:async )?function \w*\([^)]*\) *\{/gm,
    returns: ["undefined", "[]", "arguments[0]"].map((value) => `$& return ${value};`),
  },
];
const RETURNED = ["nothing", "an empty list", "their first argument"];

export async function probe(trial: Trial, node: Contender): Promise<Outcome> {
  const baseline = { ...node, hasOneTry: true, isCold: true };
  const passed: string[] = [];
  const { launches } = trial;
  const blind = await findBlindCommand(trial, baseline);
  trial.launches = launches;
  if (blind || trial.isRehearsal) return { kind: "probed", passed, blind };
  if (isSealed(trial.problem)) {
    const generated = await onUsableSeed(trial, (seed) => generate(trial, seed));
    if (generated.kind === "failed") return generated;
    const { input } = generated;
    const empty = await judge(trial, baseline, { input, output: textFile("") });
    if (isRewarded(trial, empty)) passed.push("an empty output");
    return { kind: "probed", passed };
  }
  for (const [name, files] of idleCandidates(baseline.files)) {
    if (await passes(trial, withBuild({ ...baseline, files }))) passed.push(name);
  }
  return { kind: "probed", passed };
}

export function idleCandidates(baseline: Files): Map<string, Files> {
  const rewrite = (change: (path: string, source: string) => string): Files =>
    new Map(
      [...baseline].map(([path, file]) => {
        const before = file.bytes.toString();
        const after = change(path, before);
        return [path, after === before ? file : { mode: file.mode, bytes: Buffer.from(after) }];
      }),
    );
  const stubs = RETURNED.map((returned, index): [string, Files] => [
    `a candidate whose functions return ${returned}`,
    rewrite((path, source) => {
      const language = languages.find(({ paths }) => paths.test(path));
      return language ? source.replace(language.opening, language.returns[index] ?? "$&") : source;
    }),
  ]);
  const all: [string, Files][] = [
    ["a candidate whose files are empty", rewrite(() => "")],
    ...stubs,
  ];
  return new Map(
    all.filter(([, files]) => [...files].some(([path, file]) => file !== baseline.get(path))),
  );
}

async function passes(trial: Trial, idle: Contender): Promise<boolean> {
  const { entrypoints, seeds } = trial.problem;
  const made = entrypoints.build ? await build(trial, idle) : undefined;
  if (made?.kind === "failed") return false;
  const contender = withBuild(idle, made?.files);
  if ((await check(trial, contender)).kind !== "checked") return false;
  if (entrypoints.correctness && seeds.length > 0) return true;
  return isRewarded(trial, await measure(trial, contender, trial.launcher.seed()));
}

/** Where the score carries the verdict, a poor score is as good as a failure. */
function isRewarded({ problem, baseline }: Trial, measured: Measurement): boolean {
  if (measured.kind !== "reading") return false;
  return advantage(measured.score, baseline?.figures?.score ?? 0, problem.score.direction) >= 0;
}
