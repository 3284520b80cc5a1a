/**
 * The subset of JSON Schema that every vendor takes in a tool. DeepSeek refuses some patterns, Gemini
 * any keyword that it does not know, and llama.cpp large bounds. Limits are put into words instead,
 * and are still enforced when the tool is used.
 */
type Schema = Record<string, unknown>;

const LIMITS: [keyword: string, words: (value: string) => string][] = [
  ["minimum", (value) => `at least ${value}`],
  ["exclusiveMinimum", (value) => `above ${value}`],
  ["maximum", (value) => `at most ${value}`],
  ["maxLength", (value) => `at most ${value} characters`],
  ["minItems", (value) => `at least ${value}`],
  ["maxItems", (value) => `at most ${value} items`],
  ["default", (value) => `default ${value}`],
];

export function portableSchema(given: unknown): Schema {
  const schema: Schema = Object(given);
  const { type, required, items, anyOf = schema.oneOf } = schema;
  const values = "const" in schema ? [schema.const] : schema.enum;
  const properties = listProperties(schema);
  const kept = {
    type: Array.isArray(type) ? type.find((each) => each !== "null") : type,
    description: describe(schema),
    enum: values,
    properties: properties && Object.fromEntries(properties),
    required: Array.isArray(required) && required.length > 0 ? required : undefined,
    items: items && portableSchema(items),
    anyOf: Array.isArray(anyOf) ? anyOf.map(portableSchema) : undefined,
  };
  return Object.fromEntries(Object.entries(kept).filter(([, value]) => value !== undefined));
}

/** A record with a fixed set of keys becomes an object with those properties. */
function listProperties(schema: Schema): [string, Schema][] | undefined {
  const keys: unknown = Object(schema.propertyNames).enum;
  if (Array.isArray(keys))
    return keys.map((key) => [key, portableSchema(schema.additionalProperties)]);
  if (!schema.properties) return undefined;
  return Object.entries(schema.properties).map(([name, inner]) => [name, portableSchema(inner)]);
}

function describe(schema: Schema): string | undefined {
  const limits = LIMITS.flatMap(([keyword, words]) => {
    const value = schema[keyword];
    const isTelling =
      value !== undefined && value !== "" && Math.abs(Number(value)) !== Number.MAX_SAFE_INTEGER;
    return isTelling ? [words(JSON.stringify(value))] : [];
  });
  const parts = [schema.description, limits.length > 0 && `(${limits.join("; ")})`];
  return parts.filter(Boolean).join(" ") || undefined;
}
