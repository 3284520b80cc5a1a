/** Contenders with other seeds and with harmless edits. A gain that is luck does not survive them. */
import { changedFiles, changedPaths } from "../../../shared/base/files.ts";
import { withHarmlessEdit, withOtherSeeds } from "../behaviour/variants.ts";
import { measurePair, type Paired } from "./measure.ts";
import { build } from "./prepare.ts";
import { type Contender, type Trial, withBuild } from "./trial.ts";

/**
 * Undefined if nothing in it can be varied, or the result does not build. Where `other` is varied with the
 * same key, it gets the same seeds and the same edit.
 */
export async function vary(
  trial: Trial,
  contender: Contender,
  other: Contender,
  key: number,
): Promise<Contender | undefined> {
  const { entrypoints, score, remote } = trial.problem;
  if (remote?.benchmark) return undefined;
  const changed = changedPaths(other.files, contender.files);
  // A build is dear, so there only a seed in a changed file is worth one.
  const seeded = withOtherSeeds(
    contender.files,
    entrypoints.build ? changed : [...contender.files.keys()],
    key,
  );
  // A clock does not read the source.
  const isPrinted = score.source === "judge" && !score.framework;
  const files = isPrinted ? withHarmlessEdit(seeded, changed, key) : seeded;
  if (changedFiles(contender.files, files).size === 0) return undefined;
  const varied = { ...contender, files, hasOneTry: true };
  if (!entrypoints.build || changedFiles(contender.files, seeded).size === 0) return varied;
  const made = await build(trial, varied);
  return made.kind === "made" ? withBuild(varied, made.files) : undefined;
}

/** Undefined if neither can be varied, or if one fails when it is. A seed may be part of what the check expects. */
export async function measureVariants(
  trial: Trial,
  challenger: Contender,
  champion: Contender,
): Promise<(Paired & { areAlike: boolean }) | undefined> {
  const key = Number(trial.launcher.seed());
  const [own, rival] = [
    await vary(trial, challenger, champion, key),
    await vary(trial, champion, challenger, key),
  ];
  if (!own && !rival) return undefined;
  const sides = [own ?? challenger, rival ?? champion] as const;
  const pair = await measurePair(trial, ...sides);
  const areAlike = changedPaths(sides[0].files, sides[1].files).length === 0;
  return pair.kind === "paired" ? { ...pair, areAlike } : undefined;
}
