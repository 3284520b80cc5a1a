/** No isolation: a process tree in a folder of its own, with the user's rights. */
import { localSandboxes } from "./local.ts";
import { canMark } from "./process-tree.ts";
import type { Sandboxes } from "./sandbox.ts";
import type { Toolchains } from "./toolchains.ts";

export function unisolatedSandboxes(owner: string, toolchains: Toolchains): Sandboxes {
  return localSandboxes(owner, {
    name: "none",
    guarantees: {
      hidesHostFiles: false,
      hidesHostProcesses: false,
      blocksNetwork: false,
      limitsMemory: false,
      limitsDisk: false,
      limitsProcesses: false,
      endsDetachedChildren: canMark,
    },
    wrap: (argv) => argv,
    env: toolchains.env,
  });
}
