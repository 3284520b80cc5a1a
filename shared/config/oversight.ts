/** The run file's keys for a run that nobody watches: research and notifications. */
import { resolve } from "node:path";
import which from "which";
import { InputError } from "../base/errors.ts";
import type { Settings } from "../events/settings.ts";
import { parseSource, searchSource } from "../web/allow-list.ts";
import { parseCommand } from "./command.ts";
import type { Common } from "./schemas/common.ts";
import type { Key, Source } from "./source.ts";

export function readResearch(source: Source, { research }: Common): Settings["research"] {
  const { sources = [], search_url: searchUrl } = research;
  const check = (key: Key, parse: () => unknown): void => {
    try {
      parse();
    } catch (error) {
      throw error instanceof InputError ? source.fault(["research", ...key], error.message) : error;
    }
  };
  for (const [index, text] of sources.entries()) check(["sources", index], () => parseSource(text));
  if (searchUrl) check(["search_url"], () => searchSource(searchUrl));
  return { sources, searchUrl };
}

export function readNotify(source: Source, { notify }: Common): Settings["notify"] {
  if (notify.webhook && notify.webhook_env)
    throw source.fault(["notify", "webhook_env"], "and webhook both name the hook. Keep one.");
  const argv = notify.command
    ? parseCommand(source, ["notify", "command"], notify.command)
    : undefined;
  const [program] = argv ?? [];
  if (
    program &&
    !which.sync(program.includes("/") ? resolve(source.folder, program) : program, {
      nothrow: true,
    })
  )
    source.notice(
      ["notify", "command"],
      `there is no program ${program} that can be run. Check its name and mode`,
    );
  return {
    topics: notify.on,
    webhook: notify.webhook,
    webhookVariable: notify.webhook_env,
    command: argv && { argv, cwd: source.folder },
    digestMs: notify.digest_seconds * 1000,
    digestIterations: notify.digest_iterations,
  };
}
