/** A problem's remote back ends: a benchmark that runs elsewhere, and a rationed authority. */
import { parseCommand } from "../../../shared/config/command.ts";
import type { Source } from "../../../shared/config/source.ts";
import type { Problem } from "../schemas/problem.ts";
import type { ProblemFile } from "./problem-folder/schema.ts";

export function readRemote(source: Source, file: ProblemFile): Problem["remote"] {
  const parse = (key: "benchmark_cmd" | "confirm_cmd" | "submit_cmd"): string[] | undefined => {
    const line = file[key];
    if (!line) return undefined;
    const words = parseCommand(source, [key], line, ["python", "candidate", "seed"]);
    if (key !== "submit_cmd" && /(--mode|\s-m)[\s="']*leaderboard/i.test(words.join(" ")))
      throw source.fault(
        [key],
        "would submit to a leaderboard with no approval. Put that command under submit_cmd.",
      );
    return words;
  };
  const [benchmark, confirm, submit] = [
    parse("benchmark_cmd"),
    parse("confirm_cmd"),
    parse("submit_cmd"),
  ];
  if (confirm && submit)
    throw source.fault(["confirm_cmd"], "and submit_cmd both name the authority. Keep one.");
  if (benchmark && file.sealed)
    throw source.fault(
      ["benchmark_cmd"],
      'takes the place of entrypoints.benchmark, which a "sealed" problem has not. Use confirm_cmd.',
    );
  if (benchmark && file.entrypoints.benchmark)
    source.notice(["entrypoints", "benchmark"], "is not run: benchmark_cmd takes its place");
  if (file.auto_submit)
    source.notice(["auto_submit"], 'is not obeyed: every submission waits for "pawl approve"');
  const command = submit ?? confirm;
  if (!command && !benchmark) return undefined;
  return {
    benchmark,
    timeoutMs: Math.ceil(file.remote_timeout_seconds * 1000),
    authority: command && {
      command,
      name: file.leaderboard ? `the leaderboard ${file.leaderboard}` : "the authority",
      isIrreversible: submit !== undefined,
      perWindow: file.ration_per_window,
      windowMs: file.ration_window_seconds * 1000,
      noise: Math.log1p(file.authority_noise_pct / 100),
      currentBest: file.current_best,
    },
  };
}
