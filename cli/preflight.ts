/** All that can be found wanting before a run starts or resumes, while nothing has been spent. */

import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { InputError } from "../shared/errors.ts";
import { sha256 } from "../shared/files.ts";
import { kinds } from "../shared/kinds/kinds.ts";
import type { SandboxChoice } from "../shared/ledger/events.ts";
import type { Settings } from "../shared/run/settings.ts";
import type { RunState } from "../shared/run/state.ts";
import { chooseSandbox, type Needs, prepareSandboxes } from "../shared/sandbox/choose.ts";
import type { Sandboxes } from "../shared/sandbox/sandbox.ts";
import { configDir, findKey } from "../shared/vendors/keys.ts";
import { say } from "./output.ts";

type Run = Pick<RunState, "runId" | "kind" | "problem" | "settings" | "origin">;

export interface Ready {
  /** Labels this directory's sandboxes and queues, apart from those of any copy of it. */
  owner: string;
  sandboxes: Sandboxes;
  choice: SandboxChoice;
}

const PROBE_MS = 60_000;
const NAME_MISSING = 'for name; do command -v "$name" >/dev/null || echo "$name"; done';

export async function preflight(
  run: Run,
  runDir: string,
  asked: SandboxChoice["asked"],
): Promise<Ready> {
  const { problem, settings, origin } = run;
  const programs = kinds[run.kind].programs(problem);
  const needs = {
    ...sandboxNeeds(problem, settings),
    programs: programs.map(([, program]) => program),
    concealed: [
      origin.problemDir,
      problem.repository?.root ?? origin.problemDir,
      dirname(runDir),
      configDir(),
      process.cwd(),
    ],
  };
  const lost = problem.data.find(({ source }) => !existsSync(source));
  if (lost)
    throw new InputError(
      `the problem's data ${lost.path} is no longer at ${lost.source}. Put it back there.`,
    );
  const { name, reason } = await chooseSandbox(asked, needs);
  say(`sandbox: ${name} (${reason})`);
  const owner = `${run.runId}-${sha256(runDir).slice(0, 6)}`;
  const sandboxes = await prepareSandboxes(name, owner, needs, say);

  const spec = {
    attemptId: "preflight",
    files: new Map(),
    lifetimeMs: PROBE_MS,
    ...problem.sandbox,
  };
  await using sandbox = await sandboxes.open(spec);
  const argv = ["/bin/sh", "-c", NAME_MISSING, "sh", ...needs.programs];
  const ran = await sandbox.exec(argv, {
    timeoutMs: PROBE_MS,
    signal: new AbortController().signal,
  });
  if (ran.ending.kind !== "exited" || ran.ending.code !== 0) {
    throw new InputError(
      `the ${name} sandbox cannot run a command: ${ran.stderr.trim() || ran.stdout.trim()}`,
    );
  }
  const absent = ran.stdout.split("\n");
  const [entrypoint, program] = programs.find(([, found]) => absent.includes(found)) ?? [];
  if (entrypoint) {
    const fix = name === "docker" ? 'Name an "image" that has it' : "Install it or put it on PATH";
    throw new InputError(
      `${origin.places[entrypoint]}: the ${name} sandbox has no program "${program}". ${fix}, or correct the name.`,
    );
  }
  return { owner, sandboxes, choice: { asked, used: name } };
}

export function sandboxNeeds(
  problem: Run["problem"],
  { coders }: Settings,
): Pick<Needs, "hasModelCoders" | "images"> {
  return {
    hasModelCoders: coders.some(({ agent }) => agent.adapter !== "scripted"),
    images: [problem.sandbox.image, ...coders.flatMap(({ image }) => image ?? [])],
  };
}

/** What to tell the user about each vendor key that cannot be found. */
export function missingKeys({ coders }: Settings, places: Record<string, string>): string[] {
  const missing = coders.flatMap(({ agent }) =>
    agent.adapter === "loop" && agent.keyVariable && !findKey(agent.keyVariable)
      ? [
          `${places[`key:${agent.vendor}`] ?? agent.vendor}: ${agent.keyVariable} is not set. Export it, put it in .env, or run "pawl providers --set-key ${agent.vendor}".`,
        ]
      : [],
  );
  return [...new Set(missing)];
}
