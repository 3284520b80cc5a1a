/** Writes `dist/`, which is the package. A checkout never uses it: Node strips types, though not under node_modules. */
import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, rmSync } from "node:fs";
import { join, relative } from "node:path";

const root = join(import.meta.dirname, "..");
const dist = join(root, "dist");
const LEFT_OUT = /(^|\/)(__pycache__|node_modules|runs|\.env)$/;

rmSync(dist, { recursive: true, force: true });
execFileSync(join(root, "node_modules/.bin/tsc"), ["--project", "tsconfig.build.json"], {
  cwd: root,
  stdio: ["ignore", 2, 2],
});
// The programs that run inside sandboxes, and the examples, are read from beside the code.
for (const folder of ["cli", "dashboard", "services", "shared", "examples", "schemas"]) {
  if (!existsSync(join(root, folder))) continue;
  cpSync(join(root, folder), join(dist, folder), {
    recursive: true,
    filter: (path) =>
      !LEFT_OUT.test(relative(root, path)) && (folder === "examples" || !path.endsWith(".ts")),
  });
}
chmodSync(join(dist, "cli/main.js"), 0o755);
