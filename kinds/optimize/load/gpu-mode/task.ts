/** GPU MODE's manifest, task.yml, as it may be written. */
import { z } from "zod";
import { mapping } from "../../../../shared/config/schemas/explain.ts";
import {
  choice,
  flag,
  list,
  number,
  optional,
  seconds,
  section,
  text,
  word,
} from "../../../../shared/config/schemas/fields.ts";
import type { Source } from "../../../../shared/config/source.ts";

export const TASK_FILE = "task.yml";

const cases = optional(z.array(z.record(z.string(), z.unknown())));
const timeout = optional(seconds).transform((given) => given ?? 180);
const starter = optional(word);

const Common = mapping({
  files: z.array(mapping({ name: word, source: word })),
  lang: choice(["py", "cu"]),
  description: optional(text),
  config: z.record(z.string(), z.unknown()),
  tests: cases,
  benchmarks: cases,
  templates: section(
    mapping({ Python: starter, Triton: starter, CuteDSL: starter, HIP: starter, CUDA: starter }),
  ),
  test_timeout: timeout,
  benchmark_timeout: timeout,
  ranked_timeout: timeout,
  ranking_by: optional(choice(["last", "mean", "geom"])).transform((given) => given ?? "last"),
  gpus: optional(list(word)),
  multi_gpu: optional(flag),
  seed: optional(number(z.int().nonnegative())),
  libraries: optional(list(word)),
});

const PythonConfig = mapping({ main: word });

const CudaConfig = mapping({
  sources: list(word).refine((sources) => sources.length > 0, "must name a file to compile."),
  include_dirs: optional(list(word)),
  defines: section(z.record(z.string(), optional(text))),
  compile_flags: optional(list(word)),
});

export type Task = Omit<z.infer<typeof Common>, "lang" | "config"> &
  (
    | { lang: "py"; config: z.infer<typeof PythonConfig> }
    | { lang: "cu"; config: z.infer<typeof CudaConfig> }
  );

export function readTask(source: Source): Task {
  const task = source.parse(Common, misplaced);
  const configOf = <T>(config: z.ZodType<T>): T =>
    source.parse(z.object({ config }), () => undefined).config;
  return task.lang === "py"
    ? { ...task, lang: "py", config: configOf(PythonConfig) }
    : { ...task, lang: "cu", config: configOf(CudaConfig) };
}

function misplaced(key: string): string | undefined {
  return ["resources", "image", "limits"].includes(key)
    ? " It belongs at the top of the run file."
    : undefined;
}

/** The names of the files that make up the evaluator's program. */
export function listPrograms(task: Task): string[] {
  return task.lang === "py" ? [task.config.main] : task.config.sources;
}
