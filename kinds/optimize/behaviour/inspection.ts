/** Any two versions differ in their source, their private names and their speed. A witness must show more than that. */

import type { Files } from "../../../shared/base/files.ts";
import { changedPaths } from "../../../shared/base/files.ts";
import type { Program } from "../schemas/refuter.ts";
import { readLines } from "./diff.ts";

const CLOCK =
  /\b(perf_counter\w*|process_time\w*|monotonic\w*|timeit|time\.time\w*|time\.(Now|Since|After)|Date\.now|performance\.now|hrtime|Instant::now|SystemTime::now|clock_gettime|gettimeofday|\w+_clock::now|nanoTime|currentTimeMillis|setitimer|alarm|getrusage|tracemalloc|memoryUsage|ReadMemStats|AllocsPerRun)\b|\bclock\(\)|\bfrom time import|\btimeout[ =]\s*\d/;
const REFLECTION =
  /\b(?:import|from) (inspect|ast|dis|traceback|linecache|gc)\b|__(code|dict|wrapped|file|doc|closure|globals|annotations|defaults|traceback)__|\b(cache_info|getsizeof|settrace|setprofile|runtime\.Caller|FuncForPC|getDeclared\w+|getStackTrace|include_str|dlsym)\b|(?<![\w.])(dir|vars|hasattr)\(|\.stack\b|Function\.prototype|go:linkname/;
const READS_FILES =
  /(^|[\s;|&(])(git|nm|objdump|readelf|strings|javap|size|stat|ls|du|(md5|sha\d*)sum)\s|\.pawl\b/;
const DEFINITION =
  /^(?:(?:export|default|async|pub(?:\([^)]*\))?|static|inline|unsafe) +)*(?:def|class|function\*?|fn|func(?: \([^)]*\))?|struct|type|const|let|var) +([A-Za-z_$][\w$]*)|^([A-Za-z_]\w*) *(?::[^=\n]+)?=(?!=)|^\s+def (_\w+)|^(?:from \S+ )?import (\w+)/gm;

/** How the program inspects the code in place of using it, to complete "the witness …". */
export function findInspection(
  { command, files }: Program,
  before: Files,
  after: Files,
): string | undefined {
  const text = [command, ...files.map(({ content }) => content)].join("\n");
  const [clock] = CLOCK.exec(text) ?? [];
  if (clock)
    return `measures time or memory, with ${clock.trim()}. Print only results: the gate times a slowdown itself`;
  const [reflection] = REFLECTION.exec(text) ?? READS_FILES.exec(command) ?? [];
  if (reflection) return `looks at the code, with ${reflection.trim()}. Use it as a caller would`;

  const paths = changedPaths(before, after);
  const [old = [], fresh = []] = [before, after].map((version) =>
    paths.flatMap((path) => listDefinitions(readLines(version, path).join(""))),
  );
  const isPrivate = (name: string): boolean => !old.includes(name) || /^_(?!_\w+__$)/.test(name);
  const reached = text.match(/(?:\.|::|["'])[\w$]+|\bimport .*|\{[\w$, ]*\} *= *require/g) ?? [];
  const used = new Set(reached.join(" ").match(/[\w$]+/g));
  const name = [...old, ...fresh].find(
    (each) =>
      isPrivate(each) && used.has(each) && !new RegExp(`^import ${each}\\b`, "m").test(text),
  );
  return (
    name &&
    `uses ${name}, which is private or is in only the new version. Use the public interface as it was`
  );
}

function listDefinitions(source: string): string[] {
  return [...source.matchAll(DEFINITION)].map(([, ...groups]) => groups.join(""));
}
