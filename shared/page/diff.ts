/** The change from one file tree to another, line by line. */
import { structuredPatch } from "diff";
import type { File, Files, ReadBlob } from "../base/files.ts";
import { type Html, html } from "../base/html.ts";
import { keepStart, plural } from "../base/text.ts";
import { changesBetween } from "../base/trees.ts";
import { hint } from "./widgets.ts";

/** Past this many changed lines a comparison is slow, and the file is shown as replaced. */
const MOST_EDITS = 400;

export function renderDiff(from: string, to: string, read: ReadBlob, chars: number): Html {
  return renderChange(changesBetween(from, to, read), chars);
}

/** At most about `chars` of it are shown, and whatever is cut is said to be. */
export function renderChange(
  { before, after }: { before: Files; after: Files },
  chars: number,
): Html {
  const paths = [...new Set([...after.keys(), ...before.keys()])];
  const shown: Html[] = [];
  let left = chars;
  for (const path of paths) {
    if (left <= 0) break;
    const text = keepStart(diffLines(before.get(path), after.get(path)).join("\n"), left);
    left -= text.length + path.length + 100;
    const lines = groupLines(visible(text).split("\n")).map(renderLineGroup);
    shown.push(html`<div class="diff"><b>${visible(path)}</b><pre>${lines}</pre></div>`);
  }
  const cut = paths.length - shown.length;
  if (paths.length === 0) return hint("No file differs.");
  return html`${shown}${cut > 0 ? hint(`Not shown: ${plural(cut, "more changed file")}.`) : ""}`;
}

function diffLines(old: File | undefined, now: File | undefined): string[] {
  const modes = [old?.mode ?? "absent", now?.mode ?? "absent"];
  const head = modes[0] === modes[1] ? [] : [`@@ ${modes.join(" → ")} @@`];
  if (old?.bytes.includes(0) || now?.bytes.includes(0))
    return [...head, `@@ binary, ${old?.bytes.length ?? 0} → ${now?.bytes.length ?? 0} bytes @@`];
  const [before, after] = [`${old?.bytes ?? ""}`, `${now?.bytes ?? ""}`];
  const patch = structuredPatch("", "", before, after, "", "", {
    context: 3,
    maxEditLength: MOST_EDITS,
  });
  const lines = patch?.hunks.flatMap(({ newStart, lines }) => [
    `@@ line ${newStart} @@`,
    ...lines.filter((line) => !line.startsWith("\\")),
  ]) ?? ["@@ rewritten: the new text @@", ...after.split("\n").map((line) => `+${line}`)];
  return [...head, ...lines];
}

/** Neighbouring lines of one sort share an element, since a browser pays for each element. */
function groupLines(lines: string[]): string[] {
  const runs: string[][] = [];
  for (const line of lines) {
    const last = runs.at(-1);
    if (last && last[0]?.[0] === line[0]) last.push(line);
    else runs.push([line]);
  }
  return runs.map((run) => run.join("\n"));
}

function renderLineGroup(run: string): Html {
  if (run.startsWith("+")) return html`<ins>${run}</ins>`;
  if (run.startsWith("-")) return html`<del>${run}</del>`;
  return run.startsWith(" ") ? html`<span>${run}</span>` : html`<em>${run}</em>`;
}

/** Whoever reviews code must see the characters that could hide or reorder it. */
function visible(text: string): string {
  return text
    .replaceAll("\r\n", "\n")
    .replace(/[^\P{Cc}\n\t]|\p{Cf}/gu, (each) => `\\u{${each.codePointAt(0)?.toString(16)}}`);
}
