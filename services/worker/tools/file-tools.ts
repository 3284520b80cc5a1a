/** The tools that work on an agent's worktree. */

import { z } from "zod";
import {
  confine,
  decodeEditable,
  detectEncoding,
  type File,
  matcher,
} from "../../../shared/base/files.ts";
import { formatBytes, limits } from "../../../shared/base/limits.ts";
import { describeScope } from "../../../shared/base/scope.ts";
import { fenced, keepStart } from "../../../shared/base/text.ts";
import { automaticForm, type Context } from "../../../shared/run/context.ts";
import type { Clock } from "../attempt/clock.ts";
import type { Worktree } from "../attempt/worktree.ts";
import { type Tool, tool } from "../toolbox/tool.ts";
import { rewritten } from "./line-endings.ts";
import { applyAll } from "./replace.ts";
import { runCommand } from "./shell-tools.ts";

type Attempt = { worktree: Worktree; clock: Clock; lease: { context: Context } };

const LISTING_CHARS = 8_000;
const MATCH_CHARS = 240;
const NOT_TEXT = "Error: that file is binary, or is text in UTF-16. Use run_command for it.";
const path = z.string().describe("Relative to the worktree's root");
const within = z
  .string()
  .default(".")
  .describe("A folder or a glob; the whole worktree by default");

export const fileTools: Tool<{ attempt: Attempt }>[] = [
  tool(
    "list_files",
    "List the files in your worktree. Those that you may not change are marked.",
    { path: within },
    async ({ attempt }, input) => fenced(await listing(attempt, input.path)),
  ),

  tool(
    "search_files",
    "Find the lines that hold some text, ignoring case. For a regular expression, use run_command with grep.",
    { query: z.string().min(1), path: within },
    async ({ attempt: { worktree } }, input) => {
      const isWanted = matcher([confine(input.path) ?? "."]);
      const query = input.query.toLowerCase();
      const files = await worktree.read((found) => isWanted(found) && !worktree.isGenerated(found));
      const matches = [...files].flatMap(([name, { bytes }]) =>
        (bytes.includes(0) ? "" : decodeEditable(bytes))
          .split("\n")
          .flatMap((line, index) =>
            line.toLowerCase().includes(query)
              ? [`${name}:${index + 1}: ${line.trim().slice(0, MATCH_CHARS).toWellFormed()}`]
              : [],
          ),
      );
      return matches.length > 0
        ? fenced(keepStart(matches.join("\n"), LISTING_CHARS))
        : "No line matches.";
    },
  ),

  tool(
    "read_file",
    "Read a text file from your worktree. A long one comes in parts.",
    { path, from_line: z.int().min(1).default(1) },
    async ({ attempt }, input) => {
      const file = await fileAt(attempt, input.path);
      if (!file) return noSuchFile(attempt);
      if (isBinary(file)) return NOT_TEXT;
      const rest = decodeEditable(file.bytes)
        .split(/(?<=\n)/)
        .slice(input.from_line - 1)
        .join("");
      if (rest.length <= limits.toolResultChars) return fenced(rest);
      const part = rest.slice(
        0,
        rest.lastIndexOf("\n", limits.toolResultChars) + 1 || limits.toolResultChars,
      );
      const nextLine = input.from_line + Math.max(1, part.split("\n").length - 1);
      return `${fenced(part.toWellFormed())}\nThe file goes on: read it again with from_line ${nextLine}.`;
    },
  ),

  tool(
    "write_file",
    "Create or replace one of the files that you may change. Give its whole content.",
    { path, content: z.string() },
    async ({ attempt }, input) => {
      const old = await fileAt(attempt, input.path);
      const text = old ? rewritten(decodeEditable(old.bytes), input.content) : input.content;
      return write(attempt, input.path, text, old);
    },
  ),

  tool(
    "edit_file",
    "Change parts of one of the files that you may change. Each search text must match exactly one place. All the edits apply, or none does.",
    {
      path,
      edits: z.array(z.object({ search: z.string().max(20_000), replace: z.string() })).min(1),
    },
    async ({ attempt }, input) => {
      const old = await fileAt(attempt, input.path);
      if (!old) return noSuchFile(attempt);
      if (isBinary(old)) return NOT_TEXT;
      const edited = applyAll(decodeEditable(old.bytes), input.edits);
      return "error" in edited
        ? `Error: nothing was changed: ${edited.error}.`
        : write(attempt, input.path, edited.text, old);
    },
  ),

  runCommand,
];

/** Source in UTF-8 may hold a NUL, and can still be edited safely. */
function isBinary({ bytes }: File): boolean {
  return bytes.includes(0) && detectEncoding(bytes) !== "utf8";
}

async function fileAt({ worktree }: Attempt, written: string): Promise<File | undefined> {
  const target = confine(written);
  const file = target === undefined ? undefined : await worktree.readFile(target);
  return file?.mode === "link" ? undefined : file;
}

/** The same answer whether or not a hidden file has that name. */
async function noSuchFile(attempt: Attempt): Promise<string> {
  return `Error: your worktree has no such file. It has:\n${fenced(keepStart(await listing(attempt, "."), limits.feedbackChars))}`;
}

async function listing({ worktree }: Attempt, pattern: string): Promise<string> {
  const isWanted = matcher([confine(pattern) ?? "."]);
  const lines: string[] = [];
  await worktree.read((found) => {
    if (isWanted(found) && !worktree.isGenerated(found))
      lines.push(found + (worktree.isEditable(found) ? "" : " (read-only)"));
    return false;
  });
  return keepStart(lines.sort().join("\n"), LISTING_CHARS) || "(no files)";
}

/** A file that is rewritten keeps its encoding, and stays executable if it was. */
async function write(
  { worktree, lease }: Attempt,
  written: string,
  content: string,
  old: File | undefined,
): Promise<string> {
  const target = confine(written);
  if (target === undefined || !worktree.isEditable(target)) {
    return `Error: nothing was written, since that path is not yours to change. You may change ${describeScope(lease.context.scope)}.`;
  }
  if (old && isBinary(old)) return NOT_TEXT;
  const encoding = old ? detectEncoding(old.bytes) : "utf8";
  const [foreign] = (encoding === "latin1" && /[\u{100}-\u{10ffff}]/u.exec(content)) || [];
  if (foreign) {
    return `Error: nothing was written. ${target} is not UTF-8, so it is read and written as Latin-1, which has no "${foreign}". Copy its text from read_file, and write any new character as an escape.`;
  }
  const bytes = Buffer.from(content, encoding);
  if (bytes.length > limits.candidate.bytes) {
    return `Error: nothing was written. What you submit may hold at most ${formatBytes(limits.candidate.bytes)}.`;
  }
  await worktree.write(new Map([[target, { mode: old?.mode ?? "file", bytes }]]));
  const form = automaticForm(lease.context);
  return `Wrote ${target}.${form ? ` Call ${form.name} to have it judged.` : ""}`;
}
