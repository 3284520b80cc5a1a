/** What a project has beside the files in its own commits. */
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { sha256 } from "../../../../shared/base/files.ts";
import { blobReader, fromTree } from "../../../../shared/base/trees.ts";
import { git, repository } from "../../../../test/support/repositories.ts";
import { loadProblem } from "../problem.ts";

function write(dir, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
}

function load(dir, keys = {}) {
  const entrypoints = { correctness: "sh a.sh", benchmark: "sh a.sh", ...keys.entrypoints };
  write(dir, { "problem.yaml": stringify({ ...keys, entrypoints }) });
  const { problem, blobs, notices } = loadProblem(dir);
  const texts = (tree) =>
    Object.fromEntries(
      [...fromTree(tree, blobReader(blobs))].map(([path, { bytes }]) => [path, `${bytes}`]),
    );
  const { baseline, evaluator, visible } = problem.trees;
  return {
    candidate: texts(baseline),
    evaluator: texts(evaluator),
    visible: texts(visible),
    notices: notices.join(),
  };
}

const own = { "a.sh": "", "b.py": "" };

describe("submodules", () => {
  function nested() {
    const add = (dir, from, name) => {
      git(dir, "-c", "protocol.file.allow=always", "submodule", "add", "-q", from, name);
      git(dir, "commit", "-qm", "Add");
      return dir;
    };
    const middle = add(
      repository({ "data.txt": "pinned" }),
      repository({ "deep.txt": "deep" }),
      "inner",
    );
    const dir = add(repository(own), middle, "vendor");
    git(
      dir,
      "-c",
      "protocol.file.allow=always",
      "submodule",
      "update",
      "-q",
      "--init",
      "--recursive",
    );
    write(dir, { "vendor/data.txt": "moved on" });
    git(join(dir, "vendor"), "commit", "-qam", "Move");
    return dir;
  }

  test("are taken as they stand, or as a commit pins them, and are read-only", () => {
    const dir = nested();
    const now = load(dir);
    expect(now.visible).toMatchObject({
      "vendor/data.txt": "moved on",
      "vendor/inner/deep.txt": "deep",
    });
    expect(Object.keys(now.candidate).join()).not.toContain("vendor");
    const pinned = load(dir, { repository: { commit: "HEAD" } });
    expect(pinned.visible).toMatchObject({
      "vendor/data.txt": "pinned",
      "vendor/inner/deep.txt": "deep",
    });
  });

  test("one that is not checked out is named, with the command that fetches it", () => {
    const dir = nested();
    git(dir, "submodule", "deinit", "-f", "vendor");
    expect(load(dir).notices).toMatch(/not here: vendor\..*git submodule update --init/);
  });
});

test("Git LFS and git-annex pointers give way to the content under .git", () => {
  const pointer = (id) => `version https://git-lfs.github.com/spec/v1\noid sha256:${id}\nsize 5\n`;
  const id = sha256("large");
  const dir = repository({ ...own, "big.bin": pointer(id), "far.bin": pointer(sha256("far")) });
  write(dir, {
    [`.git/lfs/objects/${id.slice(0, 2)}/${id.slice(2, 4)}/${id}`]: "large",
    ".git/annex/objects/aa/bb/KEY/KEY": "annexed",
  });
  symlinkSync(".git/annex/objects/aa/bb/KEY/KEY", join(dir, "annex.bin"));
  symlinkSync(".git/annex/objects/../../config", join(dir, "sly.bin"));
  git(dir, "add", ".");
  git(dir, "commit", "-qm", "Annex");
  for (const keys of [{}, { repository: { commit: "HEAD" } }]) {
    const { visible, notices } = load(dir, { candidate: "b.py", ...keys });
    expect(visible).toMatchObject({
      "big.bin": "large",
      "annex.bin": "annexed",
      "sly.bin": ".git/annex/objects/../../config",
    });
    expect(notices).toMatch(/not here: far\.bin\..*git lfs pull/);
  }
});

test("of the ignored files, those that a command names and a package's generated modules are taken", () => {
  const dir = repository({
    ...own,
    "pkg/__init__.py": "",
    "pkg/pure.py": "",
    ".gitignore": "local/\n*.so\n_version.py\n.env\nother.py",
  });
  const names =
    "local/bench.py local/in.csv local/more.py pkg/_version.py pkg/fast.cpython-311.so pkg/pure.so pkg/other.py .env";
  write(dir, Object.fromEntries(names.split(" ").map((name) => [name, "x"])));
  const entrypoints = { benchmark: "python3 local/bench.py --input=local/in.csv" };
  const { evaluator, visible } = load(dir, { candidate: "b.py", entrypoints });
  const among = (files) => names.split(" ").filter((name) => name in files);
  expect(among(visible)).toEqual(["local/bench.py", "pkg/_version.py", "pkg/fast.cpython-311.so"]);
  expect(among(evaluator).filter((name) => !(name in visible))).toEqual(["local/in.csv"]);
});
