/** Rust's own `#[bench]`, and the `bencher` crate that copies it. They print results and write none. */
import { quote } from "shlex";
import { readCargoBenches } from "./criterion.ts";
import { type Framework, withFlags } from "./framework.ts";

export const libtest: Framework = {
  appends: true,

  isRunBy: (use) => /#\[bench\]|\bbenchmark_main!/.test(readCargoBenches(use)),

  prepare: (line, picked) => ({ line: withFlags(line, picked.map(quote)) }),

  read: ({ stdout }) =>
    [...stdout.matchAll(/^test (\S+) +\.\.\. bench: +([\d,.]+) ns\/iter/gm)].map(
      ([, name = "", time = ""]) => [name, Number(time.replaceAll(",", ""))],
    ),
};
