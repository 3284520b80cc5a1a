/** What a scheduler will not take from afar. A run file that passes here can touch only its own run. */
import { posix } from "node:path";
import { InputError, LimitError, messageOf } from "../../../shared/errors.ts";
import { confine, fromTree, tally } from "../../../shared/files.ts";
import { readerOf } from "../../../shared/http/parcel.ts";
import { limits } from "../../../shared/limits.ts";
import type { Settings } from "../../../shared/run/settings.ts";
import type { SandboxName } from "../../../shared/sandbox/sandbox.ts";
import { findKey } from "../../../shared/vendors/keys.ts";
import type { NewRun } from "../run-directory.ts";

export interface Rules {
  sandbox: SandboxName;
  /** The folders on the sandboxes' hosts that a problem's `data` may lie in. */
  dataDirs: string[];
}

export function checkRun(
  { problem, settings, legacies = [] }: Pick<NewRun, "problem" | "settings" | "legacies">,
  blobs: Buffer[],
  { dataDirs }: Rules,
): void {
  checkSettings(settings);
  for (const { path, source } of problem.data) {
    const isAllowed = dataDirs.some((dir) =>
      `${posix.normalize(source)}/`.startsWith(posix.join(dir, "/")),
    );
    if (isAllowed && confine(path) === path) continue;
    const fix =
      "Put it at the same path on the fleet's hosts, and start the scheduler with --data-dir for that folder.";
    throw new InputError(
      `the problem's data ${source} is not uploaded, and this fleet may not mount it. ${fix}`,
    );
  }
  const read = readerOf(blobs);
  try {
    for (const tree of [
      ...Object.values(problem.trees),
      ...legacies.flatMap(({ nodeId }) => nodeId ?? []),
    ]) {
      const count = tally(limits.problem);
      for (const [path, { bytes }] of fromTree(tree, read)) {
        if (confine(path) !== path || path === "." || /(^|\/)\.git(\/|$)/i.test(path))
          throw new Error(`${path} is not a path inside the problem`);
        count(path, bytes.length);
      }
    }
    for (const { agent } of settings.coders)
      if (agent.adapter === "scripted") agent.script.forEach(read);
  } catch (error) {
    throw error instanceof LimitError
      ? error
      : new InputError(`the upload is not sound: ${messageOf(error)}.`);
  }
}

export function checkSettings({ notify: { command, webhookVariable } }: Settings): void {
  if (command)
    throw new InputError(
      "notify.command would run on the scheduler, outside any sandbox. Use notify.webhook on a fleet.",
    );
  if (webhookVariable && !/^https?:/.test(findKey(webhookVariable)?.key ?? ""))
    throw new InputError(
      `notify.webhook_env: the scheduler has no URL in ${webhookVariable}. Set it in the scheduler's environment.`,
    );
}
