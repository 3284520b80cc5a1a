/** The route table as an OpenAPI 3.1 document. */
import { z } from "zod";
import manifest from "../../package.json" with { type: "json" };
import { JSON_TYPE, TAR } from "./parcel.ts";
import { parametersOf, type Route, routes } from "./routes.ts";

const DESCRIPTION = `Send a token as "Authorization: Bearer TOKEN". A route's tag is the role that it needs, and an operator may also do what a viewer may. The service and attempt routes are for Pawl's own services, and may change with any version.

A body that carries blobs is a tar archive whose first entry is the JSON. A file tree is a blob that holds a sorted JSON array of [path, mode, hash], and a blob's hash is its SHA-256.

An error is {"error": "..."}: 400 for bad input, 401 and 403 for the token, 404 for no such run, 409 for a conflict, 410 for a lost lease, and 413 for a body past its limit.`;

export function openApi(): object {
  const paths: Record<string, object> = {};
  for (const [name, route] of Object.entries<Route>(routes))
    paths[route.path] = {
      ...paths[route.path],
      [route.method.toLowerCase()]: operation(name, route),
    };
  return {
    openapi: "3.1.0",
    info: { title: "Pawl's scheduler", version: manifest.version, description: DESCRIPTION },
    security: [{ token: [] }],
    components: { securitySchemes: { token: { type: "http", scheme: "bearer" } } },
    paths,
  };
}

function operation(operationId: string, route: Route): object {
  const { method, role, summary, input, output, carries, waits } = route;
  const inPath = parametersOf(route);
  const fields = Object.entries<z.ZodType>(input.shape);
  const inBody = fields.filter(([name]) => method === "POST" && !inPath.includes(name));
  const parameters = fields
    .filter((field) => !inBody.includes(field))
    .map(([name, schema]) => ({
      name,
      in: inPath.includes(name) ? "path" : "query",
      required: inPath.includes(name),
      schema: jsonSchema(schema),
    }));
  const content = (schema: z.ZodType, hasBlobs: boolean): object => ({
    ...(carries !== "archive" && { [JSON_TYPE]: { schema: jsonSchema(schema) } }),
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
        content: content(z.object(Object.fromEntries(inBody)), carries === "request"),
      },
    }),
    responses: {
      200: {
        description: "Done",
        content: content(output, carries === "response" || carries === "archive"),
      },
      ...(waits && { 202: { description: "Nothing yet: ask again" } }),
    },
  };
}

function jsonSchema(schema: z.ZodType): object {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, { io: "input" });
  return rest;
}
