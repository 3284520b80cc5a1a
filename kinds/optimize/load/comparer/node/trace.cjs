/** Finds the changed lines that no call has run, from V8's own coverage. */
const { Session } = require("node:inspector");
const { SourceMap } = require("node:module");
const { resolve } = require("node:path");
const { pathToFileURL } = require("node:url");

/** `changed` has line numbers by path. The function that is returned gives the same for those that have not run. */
function startTracing(changed) {
  const session = new Session();
  const ask = (method, parameters) => {
    let answer;
    session.post(method, parameters, (_, result) => {
      answer = result;
    });
    return answer;
  };
  session.connect();
  ask("Profiler.enable");
  ask("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  return () => {
    const scripts = ask("Profiler.takePreciseCoverage").result;
    ask("Debugger.enable");
    const entries = Object.entries(changed).flatMap(([path, lines]) => {
      const script = scripts.find(({ url }) =>
        [resolve(path), pathToFileURL(path).href].includes(url),
      );
      if (!script) return [];
      const idle = idleLines(
        ask("Debugger.getScriptSource", { scriptId: script.scriptId }).scriptSource,
        script,
      );
      return [[path, lines.filter((line) => idle.has(line))]];
    });
    return Object.fromEntries(entries);
  };
}

function idleLines(source, { functions }) {
  const hasRun = new Uint8Array(source.length).fill(1);
  const outermostFirst = functions
    .flatMap(({ ranges }) => ranges)
    .sort((a, b) => b.endOffset - b.startOffset - (a.endOffset - a.startOffset));
  for (const { startOffset, endOffset, count } of outermostFirst)
    hasRun.fill(+(count > 0), startOffset, endOffset);
  const [, encoded] = /sourceMappingURL=data:.*?base64,(\S+)/.exec(source) ?? [];
  const map = encoded && new SourceMap(JSON.parse(Buffer.from(encoded, "base64").toString()));
  const idle = new Set();
  let offset = 0;
  for (const [index, line] of source.split("\n").entries()) {
    const column = /^\s*(\/[/*]|\*)/.test(line) ? -1 : line.search(/[\w$]/);
    if (column >= 0 && !hasRun[offset + column])
      idle.add((map ? map.findEntry(index, column).originalLine : index) + 1);
    offset += line.length + 1;
  }
  return idle;
}

module.exports = { startTracing };
