/** Rewords zod's issues as what is wrong and how to put it right. */
import { inspect } from "node:util";
import { z } from "zod";
import { didYouMean } from "../../base/text.ts";

export interface Fault {
  key: PropertyKey[];
  text: string;
}

const nouns: Record<string, string> = {
  number: "a number, such as 2 or 0.5 (no units, currency signs or commas)",
  int: "a whole number",
  string: "text (put it in quotes)",
  boolean: "true or false",
  array: "a list, such as [a, b]",
  object: 'a mapping of "key: value" lines',
  record: 'a mapping of "key: value" lines',
};

/** A mapping that refuses unknown keys and suggests the nearest known one. */
export function mapping<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodObject<Shape, z.core.$strict> {
  // The message carries the known keys to `explain`, which words it for each unknown one.
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys" ? Object.keys(shape).join(" ") : undefined,
  });
}

export function explain(
  issues: readonly z.core.$ZodIssue[],
  misplaced?: (key: string) => string | undefined,
): Fault[] {
  const unknown = issues.flatMap((issue) => {
    if (issue.code !== "unrecognized_keys") return [];
    const known = issue.message.split(" ");
    return issue.keys.map((name) => {
      const guess = misplaced?.(name) ?? didYouMean(name, known);
      const text = `unknown key.${guess || ` The keys here are ${known.join(", ")}.`}`;
      return { key: [...issue.path, name], text };
    });
  });
  // A misspelt key is also a missing one: once is enough.
  const isGuessed = ({ path, input }: z.core.$ZodIssue): boolean =>
    input === undefined && unknown.some(({ text }) => text.includes(`"${String(path.at(-1))}"?`));
  const others = issues.filter((issue) => issue.code !== "unrecognized_keys" && !isGuessed(issue));
  return [...unknown, ...others.map((issue) => ({ key: issue.path, text: reword(issue) }))];
}

function reword(issue: z.core.$ZodIssue): string {
  const found = inspect(issue.input, { depth: 0, maxStringLength: 60, maxArrayLength: 3 });
  switch (issue.code) {
    case "invalid_type": {
      const noun = nouns[issue.expected] ?? issue.expected;
      if (issue.input === undefined) return `missing. Add it, as ${noun}.`;
      if (issue.input === null) return `is empty. Give ${noun}.`;
      return `must be ${noun}, not ${found}.`;
    }
    case "invalid_value": {
      const values = issue.values.map(String);
      const guess = didYouMean(typeof issue.input === "string" ? issue.input : found, values);
      return `must be one of ${values.join(", ")}, not ${found}.${guess}`;
    }
    case "too_small":
      if (issue.origin !== "number") return "must not be empty.";
      return `must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}, not ${found}.`;
    case "too_big":
      return `must be at most ${issue.maximum}${issue.origin === "string" ? " characters" : ""}.`;
    default:
      return issue.message;
  }
}
