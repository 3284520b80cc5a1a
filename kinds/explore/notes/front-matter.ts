/** The YAML at the top of a Markdown note. */
import { parse, YamlLimitError } from "../../../shared/config/yaml.ts";
import { isPrivateField } from "./marks.ts";

export interface FrontMatter {
  lineCount: number;
  /** By lower-case key. A scalar is a list of one. */
  fields: ReadonlyMap<string, string[]>;
  isPrivate: boolean;
  /** Why it was refused, if it is too deep or too large to read. */
  fault?: string;
}

export function readFrontMatter(lines: readonly string[]): FrontMatter {
  const start = lines.findIndex((line) => line.trim() !== "");
  if (!/^(---|\+\+\+)\s*$/.test(lines[start] ?? "")) {
    return { lineCount: 0, fields: new Map(), isPrivate: false };
  }
  const end = lines.findIndex((line, at) => at > start && /^(---|\.\.\.|\+\+\+)\s*$/.test(line));
  const text = lines.slice(start + 1, end < 0 ? undefined : end).join("\n");
  const data = end < 0 ? undefined : parseMapping(text);
  if (data instanceof YamlLimitError)
    return { lineCount: end + 1, fields: new Map(), isPrivate: false, fault: data.message };
  // Unless it parses, it may be prose between two rules, and so is left in the body.
  if (!data) return { lineCount: 0, fields: new Map(), isPrivate: /private/i.test(text) };
  const fields = Object.entries(data).map(
    ([key, value]) => [key.toLowerCase(), toWords(value)] as const,
  );
  return { lineCount: end + 1, fields: new Map(fields), isPrivate: marksPrivate(data) };
}

/** Every scalar stays a string, so that the id `007` is not read as 7. */
function parseMapping(text: string): object | YamlLimitError | undefined {
  try {
    const data: unknown = parse(text, { schema: "failsafe", logLevel: "error" });
    return data && typeof data === "object" && !Array.isArray(data) ? data : undefined;
  } catch (error) {
    return error instanceof YamlLimitError ? error : undefined;
  }
}

function toWords(value: unknown): string[] {
  return [value].flat().flatMap((item) => (typeof item === "string" && item.trim()) || []);
}

function marksPrivate(data: unknown): boolean {
  if (!data || typeof data !== "object") return false;
  return Object.entries(data).some(
    ([key, value]) => isPrivateField(key, toWords(value).join(" ")) || marksPrivate(value),
  );
}
