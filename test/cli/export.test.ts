import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pawl, project, run, scoring } from "../support/project.ts";

const read = (dir, path) => fs.readFileSync(join(dir, path), "latin1");

test("the command guards a plain folder and knows earlier champions, and the run is private", async () => {
  const dir = project({ script: [scoring(7), scoring(5)] });
  // A folder that the user made is theirs to share, so the run's own must keep others out.
  fs.mkdirSync(join(dir, "runs"), { mode: 0o755 });
  const { json } = await run(dir);
  expect(fs.statSync(json.run_dir).mode & 0o777).toBe(0o700);
  const exportOver = async (text) => {
    fs.writeFileSync(join(dir, "problem/candidate.sh"), text);
    const { code } = await pawl(dir, ["champion", json.run_id, "--export", "problem"]);
    return [code, read(dir, "problem/candidate.sh")];
  };
  expect(await exportOver("mine")).toEqual([2, "mine"]);
  expect(await exportOver(scoring(7))).toEqual([0, scoring(5)]);
});
