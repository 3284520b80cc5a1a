/**
 * A task's cases, as the lines that its evaluator parses. GPU MODE's runner reads them with PyYAML
 * and prints them with Python, so `yes` must arrive as `True`, `1.0` as `1.0` and `010` as `8`.
 */
import { Scalar, visit } from "yaml";
import type { Source } from "../../../../shared/config/source.ts";
import { parseDocument, toData } from "../../../../shared/config/yaml.ts";

/** An integer is a bigint, so that a number is always a float. */
type Value = null | boolean | bigint | number | string | Value[] | Map<Value, Value>;

/** Each argument's name and its value as Python prints it, in the manifest's order. */
export type Case = ReadonlyMap<string, string>;

export interface Cases {
  tests: Case[];
  benchmarks: Case[];
}

/** `written` is the text of `source`, whose shape has been checked. */
export function readCases(source: Source, written: string): Cases {
  const document = parseDocument(written, { schema: "failsafe", merge: true });
  visit(document, {
    Scalar(_, node) {
      if (node.type === Scalar.PLAIN && !node.tag && typeof node.value === "string")
        node.value = resolve(node.value);
    },
  });
  const task = toData(document, { mapAsMap: true }) as Map<string, Map<Value, Value>[] | null>;
  const casesOf = (key: keyof Cases): Case[] =>
    (task.get(key) ?? []).map((pairs, index) => {
      const spelled = new Map([...pairs].map(([name, value]) => [str(name), str(value)]));
      if (spelled.size === 0) throw source.fault([key, index], "is empty. Give it an argument.");
      if ([...spelled].flat().some((part) => /[;\r\n]/.test(part)))
        throw source.fault(
          [key, index],
          "holds a semicolon or a line break, which would split the case. Remove it.",
        );
      return spelled;
    });
  return { tests: casesOf("tests"), benchmarks: casesOf("benchmarks") };
}

export function caseLine(each: Case): string {
  return [...each].map(([name, value]) => `${name}: ${value}`).join("; ");
}

/** Short names for feedback: each case without its seed, or what it shares with all the others. */
export function caseLabels(cases: readonly Case[]): string[] {
  const tellsApart = ([name, value]: [string, string]): boolean =>
    name !== "seed" && cases.some((other) => other.get(name) !== value);
  return cases.map((each) => caseLine(new Map([...each].filter(tellsApart))) || caseLine(each));
}

/** YAML 1.1's types, but for its dates and base-60 numbers. To PyYAML, `y` and `n` are words. */
function resolve(plain: string): Value {
  if (/^(~|null|Null|NULL|)$/.test(plain)) return null;
  if (/^([Tt]rue|TRUE|[Yy]es|YES|[Oo]n|ON)$/.test(plain)) return true;
  if (/^([Ff]alse|FALSE|[Nn]o|NO|[Oo]ff|OFF)$/.test(plain)) return false;
  if (/^\.(nan|NaN|NAN)$/.test(plain)) return Number.NaN;
  if (/^[-+]?\.(inf|Inf|INF)$/.test(plain)) return Number(plain.replace(/\..*/, "Infinity"));
  const bare = plain.replaceAll("_", "");
  if (/^[-+]?(0b_*[01][01_]*|0x_*[\da-fA-F][\da-fA-F_]*|0[0-7_]*|[1-9][\d_]*)$/.test(plain)) {
    const size = BigInt(bare.replace(/^[-+]/, "").replace(/^0(?=\d)/, "0o"));
    return plain.startsWith("-") ? -size : size;
  }
  return /^([-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)([eE][-+]\d+)?$/.test(plain) ? Number(bare) : plain;
}

function str(value: Value): string {
  return typeof value === "string" ? value : repr(value);
}

function repr(value: Value): string {
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value === "number") return floatRepr(value);
  if (typeof value === "string") return stringRepr(value);
  if (Array.isArray(value)) return `[${value.map(repr).join(", ")}]`;
  if (value instanceof Map)
    return `{${[...value].map(([key, item]) => `${repr(key)}: ${repr(item)}`).join(", ")}}`;
  return String(value);
}

function floatRepr(value: number): string {
  if (!Number.isFinite(value)) return String(value).toLowerCase().replace("infinity", "inf");
  if (Object.is(value, -0)) return "-0.0";
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e16))
    return value.toExponential().replace(/(?<=e[-+])\d$/, "0$&");
  return Number.isInteger(value) ? value.toFixed(1) : String(value);
}

function stringRepr(value: string): string {
  const escaped = value.replaceAll("\\", "\\\\").replaceAll("\n", "\\n").replaceAll("\t", "\\t");
  return value.includes("'") && !value.includes('"')
    ? `"${escaped}"`
    : `'${escaped.replaceAll("'", "\\'")}'`;
}
