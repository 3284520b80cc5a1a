/** Field types that take values as people type them: quoted numbers, `yes` and `no`, bare words. */
import { homedir } from "node:os";
import { z } from "zod";

const DECIMAL = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;

/** Turns text that spells a decimal number into that number, and leaves all else alone. */
export function unquote(value: unknown): unknown {
  const spelled = typeof value === "string" ? value.trim().replace(/(?<=\d)_(?=\d)/g, "") : "";
  return DECIMAL.test(spelled) ? Number(spelled) : value;
}

export function number<T extends z.ZodNumber>(schema: T): z.ZodType<z.output<T>> {
  return z.preprocess(unquote, schema);
}

export const count = number(z.int().positive());
export const countUpTo = (most: number): z.ZodType<number> => number(z.int().positive().max(most));
export const anyNumber = number(z.number());
export const tokens = number(z.int().nonnegative());
export const usd = number(z.number().nonnegative().max(1_000_000));
/** Timers overflow at about 24 days. */
export const seconds = number(z.number().positive().max(2_000_000));

export const text = z.preprocess(
  (value) => (["number", "bigint", "boolean"].includes(typeof value) ? String(value) : value),
  z.string(),
);
export const word = text.pipe(z.string().trim().min(1));
export const name = word.pipe(z.string().max(64));
export const path = word.transform((value) => value.replace(/^~(?=\/|$)/, () => homedir()));

export const variable = word.refine((given) => /^[A-Za-z_]\w*$/.test(given), {
  error: "must be the name of an environment variable, such as MY_KEY, and not the secret itself.",
});

/** The run file goes into the ledger, so a secret belongs in the variable that `instead` names. */
export function webUrl(example: string, instead: string): z.ZodType<string> {
  return word
    .refine(
      (url) => /^https?:$/.test(URL.parse(url)?.protocol ?? ""),
      `must be a URL such as ${example}.`,
    )
    .refine(
      (url) => !/^[^/]*\/\/[^/]*@|\?/.test(url),
      `would put a secret in the ledger, so may hold no user or query. Use ${instead}.`,
    );
}

const SWITCH = /^(?:(true|yes|on|y|1)|false|no|off|n|0)$/i;

export const flag = z.preprocess((value) => {
  const match = typeof value !== "object" && SWITCH.exec(String(value).trim());
  return match ? match[1] !== undefined : value;
}, z.boolean());

export function choice<const T extends string>(values: readonly T[]): z.ZodType<T> {
  const tidy = (value: unknown): unknown =>
    typeof value === "string" ? value.trim().toLowerCase() : value;
  return z.preprocess(tidy, z.enum(values));
}

/** A list, or one item without the brackets. */
export function list<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  const isItem = (value: unknown): boolean => value != null && typeof value !== "object";
  return z.preprocess((value) => (isItem(value) ? [value] : value), z.array(item));
}

/** A key that may be absent, empty or `null`. */
export function optional<T>(schema: z.ZodType<T>): z.ZodType<T | undefined> {
  return z.preprocess((value) => value ?? undefined, schema.optional()).optional();
}

/** A mapping whose keys all have defaults, so that it may be absent or empty. */
export function section<T>(schema: z.ZodType<T>): z.ZodType<T> {
  return z.preprocess((value) => value ?? {}, schema).prefault({});
}

/** A mapping, or just the value of its main key. */
export function shorthand<T>(key: string, schema: z.ZodType<T>): z.ZodType<T> {
  return z.preprocess((value) => (typeof value === "string" ? { [key]: value } : value), schema);
}
