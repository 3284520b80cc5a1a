/**
 * `npm run docs` writes the reference pages that come from the code: the commands from
 * cli/program.ts, and the keys from schemas/. Run `npm run schemas` first if a key has changed.
 */
import { globSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Argument, CommandUnknownOpts, Option } from "@commander-js/extra-typings";
import { program } from "../cli/program.ts";

const root = join(import.meta.dirname, "..");

/** The text of each generated page, by its path from the repository's root. */
export function generatePages(): Record<string, string> {
  return {
    "docs/reference/commands.md": commandsPage(),
    "docs/reference/run-file.md": runFilePage(),
    "docs/reference/problem-file.md": page("The problem file", PROBLEM_FILE, keyTables("problem")),
    "docs/reference/claims-file.md": page("The claims file", CLAIMS_FILE, keyTables("claims")),
  };
}

const COMMANDS = `This page lists every command with its arguments and flags. \`pawl COMMAND --help\` prints the same text.

Wherever a command takes a run, you can give the run's directory, or its id under \`--runs-dir\`. Every
command also takes \`--json\`, which is described with the exit codes in [Output](output.md). A command
that takes \`--server\` can work on a [fleet](../guides/fleet.md).`;

const RUN_FILE = `A run file is the YAML file that you give to \`pawl run\`. It says what to work on, which models do the
work, and how much they may spend. [Writing a run file](../guides/runs.md#writing-a-run-file) starts from an example.

A path in the file is relative to the file, or else to the working directory. In the tables, \`[]\` stands
for an item of a list and \`NAME\` for a name of your choice. Where a list is expected, you can write a
single item without the brackets.`;

const PROBLEM_FILE = `\`problem.yaml\` describes the code that an \`optimize\` run improves, and the commands that check and score
it. [Describing a problem](../guides/problems.md) starts from an example and explains how the keys work together.`;

const CLAIMS_FILE = `A claims file lists what a paper claims, and gives the statement or the program that checks each claim. A \`verify\` run reads
yours, or has a coder write one. [Verifying a paper](../guides/verify.md#writing-the-claims-yourself) starts from an example.`;

function page(title: string, introduction: string, blocks: string[]): string {
  const notice = "<!-- Written by `npm run docs`. Edit the descriptions in the code instead. -->";
  return `${[`# ${title}`, notice, introduction, ...blocks].join("\n\n")}\n`;
}

function table(headings: string[], rows: string[][]): string[] {
  if (rows.length === 0) return [];
  const line = (cells: string[]) =>
    `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [[headings, headings.map(() => "---"), ...rows].map(line).join("\n")];
}

const code = (text: unknown): string => `\`${text}\``;

const capitalize = (text: string): string => text.replace(/^[a-z]+\b(?!:)/, upperFirst);
const upperFirst = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

function commandsPage(): string {
  const commands = program(async () => {}).commands.toSorted((a, b) =>
    a.name().localeCompare(b.name()),
  );
  const index = commands.map((command) => [
    `[${code(command.name())}](#pawl-${command.name()})`,
    capitalize(command.description()),
  ]);
  return page("Commands", COMMANDS, [
    ...table(["Command", "Purpose"], index),
    ...commands.flatMap(describeCommand),
  ]);
}

function describeCommand(command: CommandUnknownOpts): string[] {
  const row = (name: string, input: Argument | Option) => [
    code(name),
    describeInput(input),
    input.defaultValue === undefined
      ? ""
      : code(input.defaultValueDescription ?? input.defaultValue),
  ];
  return [
    `## pawl ${command.name()}`,
    `${capitalize(command.description())}.`,
    `\`\`\`text\npawl ${command.name()} ${command.usage()}\n\`\`\``,
    ...table(
      ["Argument or flag", "Meaning", "Default"],
      [
        ...command.registeredArguments.map((argument) => row(argument.name(), argument)),
        ...command.options.map((option) => row(option.flags, option)),
      ],
    ),
  ];
}

function describeInput(input: Argument | Option): string {
  if (!input.description) throw new Error(`"${input.name()}" needs a description.`);
  return [
    `${capitalize(input.description)}.`,
    input.argChoices && `One of ${input.argChoices.map(code).join(", ")}.`,
    "mandatory" in input && input.mandatory && "Required.",
    "envVar" in input && input.envVar && `Also read from ${code(input.envVar)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** The part of JSON Schema that the files in schemas/ use. */
interface Schema {
  description?: string;
  type?: string | string[];
  const?: string;
  enum?: string[];
  default?: unknown;
  required?: string[];
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  items?: Schema;
  anyOf?: Schema[];
}

interface Key {
  /** Such as `coders[].model`. */
  path: string;
  cells: string[];
}

const KEY_HEADINGS = ["Key", "Value", "Default", "Meaning"];

function readSchema(name: string): Schema {
  return JSON.parse(readFileSync(join(root, "schemas", `${name}.schema.json`), "utf8"));
}

/** Keys that are the same in every kind's run file are shown once, before each kind's own. */
function runFilePage(): string {
  const kinds = globSync("schemas/*.schema.json", { cwd: root })
    .map((path) => basename(path, ".schema.json"))
    .filter((name) => readSchema(name).properties?.kind)
    .toSorted()
    .map((name) => ({ name, keys: listKeys(readSchema(name)) }));
  const isCommon = (key: Key) =>
    kinds.every(({ keys }) => keys.some(({ cells }) => cells.join() === key.cells.join()));
  return page("The run file", RUN_FILE, [
    "## Keys of every run",
    ...groupBySection(kinds[0]?.keys.filter(isCommon) ?? [], "###"),
    ...kinds.flatMap(({ name, keys }) => [
      `## Keys of ${name} runs`,
      ...keyTable(keys.filter((key) => !isCommon(key))),
    ]),
  ]);
}

const keyTables = (name: string): string[] => groupBySection(listKeys(readSchema(name)), "##");

const keyTable = (keys: Key[]): string[] =>
  table(
    KEY_HEADINGS,
    keys.map(({ cells }) => cells),
  );

/** One table for the plain keys, and then a heading and a table for each key that holds others. */
function groupBySection(keys: Key[], heading: string): string[] {
  const groups = [...Map.groupBy(keys, ({ path }) => path.split(/[.[]/)[0])];
  return [
    ...keyTable(groups.flatMap(([, members]) => (members.length === 1 ? members : []))),
    ...groups.flatMap(([name, members]) =>
      members.length === 1 ? [] : [`${heading} ${name}`, ...keyTable(members)],
    ),
  ];
}

function listKeys(schema: Schema, parent = ""): Key[] {
  const { items, additionalProperties, properties = {}, required = [] } = fullForm(schema);
  if (items) return listKeys(items, `${parent}[]`);
  if (typeof additionalProperties === "object")
    return listKeys(additionalProperties, `${parent}.NAME`);
  // Siblings with the same keys, such as the reviewers of each role, list them only once.
  const firstWithKeys = new Map<string, string>();
  return Object.entries(properties).flatMap(([name, value]) => {
    const path = parent ? `${parent}.${name}` : name;
    if (!value.description) throw new Error(`The key "${path}" needs a description.`);
    const inner = JSON.stringify(fullForm(value).properties);
    const twin = firstWithKeys.get(inner);
    if (inner && !twin) firstWithKeys.set(inner, path);
    const cells = [
      code(path),
      describeType(value),
      required.includes(name) ? "required" : describeDefault(value.default),
      twin ? `${value.description} It has the same keys as ${code(twin)}.` : value.description,
    ];
    return [{ path, cells }, ...(twin ? [] : listKeys(value, path))];
  });
}

/** Where a key also has a short form, such as one item for a list, the full form comes first. */
const fullForm = (schema: Schema): Schema => schema.anyOf?.[0] ?? schema;

const TYPE_NAMES: Record<string, string> = {
  string: "text",
  number: "number",
  integer: "whole number",
  boolean: "`true` or `false`",
  object: "mapping",
};

function describeType(schema: Schema): string {
  const { type, items, enum: choices, const: only } = fullForm(schema);
  if (only) return code(only);
  if (choices) return choices.map(code).join(", ");
  if (type === "array") return items?.enum ? `list of ${describeType(items)}` : "list";
  if (type === "object" && schema.anyOf) return "mapping, or the value of its first key";
  return TYPE_NAMES[[type].flat()[0] ?? ""] ?? "any";
}

function describeDefault(value: unknown): string {
  return value === undefined || typeof value === "object" ? "" : code(value);
}

if (import.meta.main)
  for (const [path, text] of Object.entries(generatePages())) writeFileSync(join(root, path), text);
