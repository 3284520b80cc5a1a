/** Where a remote back end's command runs: on this host, with its user's credentials and no isolation. */
import { unisolatedSandboxes } from "../../shared/sandbox/none.ts";
import type { Sandboxes } from "../../shared/sandbox/sandbox.ts";
import { vendors } from "../../shared/vendors/vendors.ts";

export const host: Sandboxes = unisolatedSandboxes("remote", { paths: [], links: [], env: {} });

/** All of the environment but Pawl's own secrets. */
export function hostEnv(): Record<string, string> {
  const keys = new Set(vendors.values().map(({ keyVariable }) => keyVariable));
  return Object.fromEntries(
    Object.entries(process.env).flatMap(([name, value]) =>
      value === undefined || name.startsWith("PAWL_") || keys.has(name) ? [] : [[name, value]],
    ),
  );
}
