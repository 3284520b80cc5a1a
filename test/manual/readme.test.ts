/** The README's commands, as they stand there. */

import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { split } from "shlex";
import { expect, test } from "vitest";
import { suite } from "../support/components.ts";
import { folder, pawl, root, runDirOf } from "../support/project.ts";

const read = (path) => readFileSync(join(root, path), "utf8");
const commands = [...read("README.md").matchAll(/^```sh\n(.*?)^```/gms)]
  .flatMap(([, block]) => block.trim().split("\n"))
  .map((line) => split(line.replace(/ +#.*/, "")));
const argumentsOf = (program) =>
  commands.flatMap(([first, ...rest]) => (first === program ? [rest] : []));

suite("the README", ["python"], () => {
  test("each command that needs no key runs, in order", async () => {
    const dir = folder();
    symlinkSync(join(root, "examples"), join(dir, "examples"));
    let runDir: string | undefined;
    for (const args of argumentsOf("./pawl")) {
      const { code, stderr } = await pawl(
        dir,
        args.map((word) => (word === "RUN" ? runDir : word)),
      );
      expect(code, `${args.join(" ")}: ${stderr}`).toBe(0);
      runDir ??= runDirOf(dir);
    }
    expect(readFileSync(join(dir, "gain.patch"), "utf8")).toMatch(/^\+{3} b\/.*solution\.py$/m);
    expect(readFileSync(join(dir, "pr.md"), "utf8")).toMatch(
      /## Certificate.*gain:.*95% interval.*solution\.py.*--verify/s,
    );
  });

  test("each command that needs one has the flags that are shown", async () => {
    expect(argumentsOf("pawl")).not.toEqual([]);
    for (const [name, ...rest] of argumentsOf("pawl")) {
      const { stdout } = await pawl(root, [name, "--help"]);
      for (const word of [`pawl ${name}`, ...rest.filter((each) => each.startsWith("--"))])
        expect(stdout).toContain(word);
    }
  });
});
