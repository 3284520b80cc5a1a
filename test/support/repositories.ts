/** Small repositories in each language that `pawl init` knows, and a user who runs Pawl on them. */

import { execFileSync } from "node:child_process";
import { folder } from "./project.ts";
import { call, KEY, PRICE, startVendor } from "./vendor.ts";

export const python = {
  "src/sums.py":
    "import time\n\n\ndef total(n):\n    time.sleep(0.25 if n > 99 else 0)\n    return sum(range(n + 1))\n",
  "tests/test_sums.py":
    "import unittest\nfrom sums import total\n\n\nclass Sums(unittest.TestCase):\n    def test_total(self):\n        self.assertEqual(total(4), 10)\n",
  "bench.py": "from sums import total\n\nprint(total(1000))\n",
};

export const node = {
  "package.json": JSON.stringify({ type: "module", scripts: { bench: "node speed.js" } }),
  "sums.js": "export function total(n) {\n  return (n * (n + 1)) / 2;\n}\n",
  "sums.test.js":
    'import assert from "node:assert";\nimport { total } from "./sums.js";\nassert.equal(total(4), 10);\n',
  "speed.js": 'import { total } from "./sums.js";\nconsole.log(total(1000));\n',
};

export const RUST_TESTS =
  "\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn four() {\n        assert_eq!(super::total(4), 10);\n    }\n}\n";

export const rust = {
  "Cargo.toml":
    '[package]\nname = "sums"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n\n[dependencies]\n\n[[bench]]\nname = "speed"\nharness = false\n',
  "src/lib.rs": `pub fn total(n: u64) -> u64 {\n    std::thread::sleep(std::time::Duration::from_millis(n / 6));\n    (1..=n).sum()\n}\n${RUST_TESTS}`,
  "benches/speed.rs": 'fn main() {\n    println!("{}", sums::total(1000));\n}\n',
};

export const git = (dir, ...args) =>
  execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], {
    cwd: dir,
    encoding: "utf8",
  });

export function repository(files) {
  const dir = folder(files);
  git(dir, "init", "-q");
  git(dir, "add", ".");
  git(dir, "commit", "-qm", "Start");
  return dir;
}

/** A user whose only vendor is the mock. */
export async function userOf(answer = () => ({ content: "Done." })) {
  const vendor = await startVendor(answer);
  const { providers } = vendor.config;
  const config = { providers, prices: { "mock/coder": PRICE }, enabled: ["mock"] };
  const env = { PAWL_CONFIG_DIR: folder({ "config.yaml": config }), MOCK_KEY: KEY };
  return { vendor, env };
}

/** A coder that evaluates each of these versions of a file in turn. */
export const writing =
  (path, ...versions) =>
  (_, turn) =>
    turn < versions.length
      ? { calls: [call("write_file", { path, content: versions[turn] }), call("run_eval")] }
      : { content: "Done." };
