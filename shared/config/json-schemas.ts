/** JSON Schemas of the files that users write, for their editors. */
import { z } from "zod";

type JsonSchema = z.core.JSONSchema.BaseSchema;

/** A file that users write. */
export interface UserFile {
  title: string;
  schema: z.ZodType;
}

/** Quoted numbers and `yes` for true are left out: Pawl takes them, but an editor may frown. */
export function buildJsonSchema({ title, schema }: UserFile): JsonSchema {
  const json = z.toJSONSchema(schema, {
    io: "input",
    target: "draft-7",
    unrepresentable: "any",
    override({ zodSchema, jsonSchema }) {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (zodSchema instanceof z.ZodObject) describeAbsence(zodSchema, jsonSchema);
      if (zodSchema instanceof z.ZodPipe && zodSchema.in instanceof z.ZodTransform)
        allowShortForms(zodSchema.in, jsonSchema);
    },
  });
  return { title, ...json };
}

/** zod cannot see through a preprocessor, so each field is asked what it makes of no value. */
function describeAbsence({ shape }: z.ZodObject, json: JsonSchema): void {
  json.required = [];
  for (const [key, field] of Object.entries(shape)) {
    const { success, data } = z.safeParse(field, undefined);
    if (!success) json.required.push(key);
    const property = json.properties?.[key];
    if (typeof property === "object" && ["string", "number", "boolean"].includes(typeof data))
      property.default = data;
  }
  if (json.required.length === 0) delete json.required;
}

/** Likewise, a preprocessor is tried on samples, to learn which other forms it takes. */
function allowShortForms(preprocessor: z.ZodTransform, json: JsonSchema): void {
  const fromText = preprocessor.parse("text");
  const other =
    preprocessor.parse(1) === "1"
      ? { type: "number" as const }
      : Array.isArray(fromText)
        ? (json.items as JsonSchema)
        : typeof fromText === "object" && { type: "string" as const };
  if (!other) return;
  const { description: _, ...full } = json;
  for (const key of Object.keys(full)) delete json[key];
  json.anyOf = [full, other];
}
