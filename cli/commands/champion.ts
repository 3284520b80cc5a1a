import { existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { InputError, messageOf } from "../../shared/errors.ts";
import { type Files, fromTree } from "../../shared/files.ts";
import { kinds } from "../../shared/kinds/kinds.ts";
import { LedgerReader } from "../../shared/ledger/ledger.ts";
import { findRun, runPaths } from "../../shared/run/directory.ts";
import { replay } from "../../shared/run/fold.ts";
import { type Result, table } from "../output.ts";

export function champion(id: string, options: { runsDir: string; export?: string }): Result {
  using ledger = new LedgerReader(runPaths(findRun(id, options.runsDir)).database);
  const state = replay(ledger.events());
  const kind = kinds[state.kind];
  const node = kind.select(state);
  if (!node)
    throw new Error(`${state.runId} has no champion, because its baseline has no score yet`);

  const files = fromTree(node.id, ledger.readBlob);
  const exported = options.export === undefined ? undefined : exportFiles(files, options.export);
  const sources = [...files].map(([path, { bytes }]) => [path, bytes.toString()] as const);
  const body = exported
    ? exported.map((path) => `wrote ${path}`)
    : sources.map(([path, text]) => `--- ${path}\n${text}`);
  return {
    json: {
      run_id: state.runId,
      ...kind.summary(state),
      author: node.author?.coderId ?? null,
      files: Object.fromEntries(sources),
      exported,
    },
    lines: [...table(kind.facts(state)), "", ...body],
  };
}

/** One file goes to `target` itself, unless that names a folder. */
function exportFiles(files: Files, target: string): string[] {
  const isFolder =
    files.size > 1 ||
    target.endsWith(sep) ||
    (existsSync(target) && statSync(target).isDirectory());
  try {
    return [...files].map(([path, { mode, bytes }]) => {
      const destination = resolve(isFolder ? join(target, path) : target);
      mkdirSync(dirname(destination), { recursive: true });
      writeFileSync(destination, bytes, { mode: mode === "executable" ? 0o755 : 0o644 });
      return destination;
    });
  } catch (error) {
    throw new InputError(`cannot export to ${target}: ${messageOf(error)}. Choose another path.`);
  }
}
