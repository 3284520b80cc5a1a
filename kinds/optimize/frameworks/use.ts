/** What a command really starts, seen through the project's npm scripts, make rules and shell scripts. Pure. */
import { z } from "zod";
import { pathsIn } from "../../../shared/base/command-line.ts";
import type { ProjectTexts, Use } from "./framework.ts";

/** A script may start another, but seldom a third. */
const DEPTH = 3;

const Scripts = z.object({ scripts: z.record(z.string(), z.string()) });

export function describeUse(line: string, project: ProjectTexts): Use {
  const lines = new Set([line]);
  for (let depth = 0; depth < DEPTH; depth++)
    for (const inner of [...lines].flatMap((each) => startedBy(each, project))) lines.add(inner);
  const command = [...lines].join("\n");
  return { command, named: [...new Set(pathsIn(command))].map(project.read).join("\n"), project };
}

function startedBy(line: string, { read }: ProjectTexts): string[] {
  const scripts = line
    .matchAll(/\b(?:npm|pnpm|yarn)(?: run| -s| --silent)* ([\w:-]+)/g)
    .map(([, name = ""]) => readScripts(read("package.json"))[name]);
  const makefile = read("GNUmakefile") || read("Makefile") || read("makefile");
  const recipes = line
    .matchAll(/\bmake(?: -\S+)* ([\w-]+)/g)
    .map(([, name]) => new RegExp(`^${name} *:.*((?:\\r?\\n\\t.*)+)`, "m").exec(makefile)?.[1]);
  const shells = pathsIn(line)
    .filter((path) => path.endsWith(".sh") || /^#!.*sh\b/.test(read(path)))
    .map((path) => read(path).replace(/^\s*#.*/gm, ""));
  return [...scripts, ...recipes, ...shells].flatMap((text) => text || []);
}

function readScripts(manifest: string): Record<string, string> {
  try {
    return Scripts.parse(JSON.parse(manifest)).scripts;
  } catch {
    return {};
  }
}
