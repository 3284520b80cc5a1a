/** Where a remote back end's command runs: on this host, with its user's credentials and no isolation. */
import { unisolatedSandboxes } from "../../shared/sandbox/none.ts";
import type { Sandboxes } from "../../shared/sandbox/sandbox.ts";
import { vendors } from "../../shared/vendors/vendors.ts";

export const host: Sandboxes = unisolatedSandboxes("remote", {
  paths: [],
  links: [],
  withheld: [],
  env: {},
});

/** All of the environment but Pawl's own secrets. */
export function hostEnv(): Record<string, string> {
  const keys = new Set(vendors.values().map(({ keyVariable }) => keyVariable));
  return Object.fromEntries(
    Object.entries(process.env).flatMap(([name, value]) =>
      value === undefined || name.startsWith("PAWL_") || keys.has(name) ? [] : [[name, value]],
    ),
  );
}

/** The command ends when this process does, or a submission could land after Pawl had asked about it again. */
export function tethered(argv: readonly string[]): string[] {
  const watch = `while kill -0 ${process.pid}; do sleep 0.2; done; kill -s KILL 0`;
  return ["/bin/sh", "-c", `(${watch}) >/dev/null 2>&1 & exec "$@"`, "sh", ...argv];
}
