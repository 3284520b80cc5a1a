/** The route table as an OpenAPI 3.1 document. */
import { z } from "zod";
import manifest from "../../package.json" with { type: "json" };
import { Hash } from "../base/files.ts";
import { Problem } from "../events/records.ts";
import { Outcome } from "../events/events.ts";
import { Tariff, Usage } from "../base/money.ts";
import { MeteredModel, Settings } from "../events/settings.ts";
import { JSON_TYPE, TAR } from "./parcel.ts";
import { pathParameters, type Route, routes } from "./routes.ts";

const DESCRIPTION = `Send a token as "Authorization: Bearer TOKEN". A route's tag is the role that it needs, and an operator may also do what a viewer may. The service and attempt routes are for Pawl's own services, and may change with any version.

A body that carries blobs is a tar archive whose first entry is the JSON. A file tree is a blob that holds a sorted JSON array of [path, mode, hash], and a blob's hash is its SHA-256.

An error is {"error": "..."}: 400 for bad input, 401 and 403 for the token, 404 for no such run, 409 for a conflict, 410 for a lost lease, and 413 for a body past its limit.`;

/** Every whole number would otherwise carry the bounds of a double. */
const CONVERSION = {
  io: "input",
  override({ jsonSchema }: { jsonSchema: Record<string, unknown> }): void {
    for (const bound of ["minimum", "maximum"])
      if (Math.abs(Number(jsonSchema[bound])) === Number.MAX_SAFE_INTEGER) delete jsonSchema[bound];
  },
} as const;

/** Gives a schema a name among the components, and returns a reference to it. */
type Refer = (name: string, schema: z.ZodType) => object;

const uri = (id: string): string => `#/components/schemas/${id}`;

export function openApi(): object {
  const named = z.registry<{ id: string }>();
  const refer: Refer = (id, schema) => {
    if (!named.has(schema)) named.add(schema, { id });
    return { $ref: uri(`${named.get(schema)?.id}`) };
  };
  const shared = {
    Hash,
    Problem,
    Settings,
    MeteredModel,
    Tariff,
    Usage,
    Outcome,
    Empty: routes.halt.output,
    Text: routes.steer.output,
  };
  for (const [id, schema] of Object.entries(shared)) refer(id, schema);
  const paths: Record<string, object> = {};
  for (const [name, route] of Object.entries<Route>(routes))
    paths[route.path] = {
      ...paths[route.path],
      [route.method.toLowerCase()]: operation(name, route, refer),
    };
  const { schemas } = z.toJSONSchema(named, { ...CONVERSION, uri });
  return {
    openapi: "3.1.0",
    info: { title: "Pawl's scheduler", version: manifest.version, description: DESCRIPTION },
    security: [{ token: [] }],
    paths,
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      schemas: Object.fromEntries(
        Object.entries(schemas).map(([id, schema]) => [id, bare(schema)]),
      ),
    },
  };
}

function operation(operationId: string, route: Route, refer: Refer): object {
  const { method, role, summary, input, output, carries, waits } = route;
  const inPath = pathParameters(route);
  const fields = Object.entries<z.ZodType>(input.shape);
  const inBody = fields.filter(([name]) => method === "POST" && !inPath.includes(name));
  const parameters = fields
    .filter((field) => !inBody.includes(field))
    .map(([name, schema]) => ({
      name,
      in: inPath.includes(name) ? "path" : "query",
      required: inPath.includes(name),
      schema: bare(z.toJSONSchema(schema, CONVERSION)),
    }));
  const content = (part: string, schema: z.ZodType, hasBlobs: boolean): object => ({
    ...(carries !== "archive" && { [JSON_TYPE]: { schema: refer(operationId + part, schema) } }),
    ...(hasBlobs && { [TAR]: {} }),
  });
  return {
    operationId,
    summary,
    tags: [role],
    parameters,
    ...(inBody.length > 0 && {
      requestBody: {
        required: true,
        content: content("Request", z.object(Object.fromEntries(inBody)), carries === "request"),
      },
    }),
    responses: {
      200: {
        description: "Done",
        content: content("Response", output, carries === "response" || carries === "archive"),
      },
      ...(waits && { 202: { description: "Nothing yet: ask again" } }),
    },
  };
}

function bare({ $schema: _, $id: _id, ...schema }: Record<string, unknown>): object {
  return schema;
}
