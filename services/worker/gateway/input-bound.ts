/**
 * An upper bound on a request's input tokens. A token is at least one byte, but code runs to three or
 * four, so bytes alone would leave much of a budget unusable. Most of a request repeats one that the
 * vendor has counted, so the bound is that count, plus a token for each byte that is new. Pure.
 */
import type { Fields } from "./requests.ts";

/** A request in pieces: each value, or each line of a text, with how often it occurs and its size. */
export type Pieces = Map<string, { count: number; bytes: number }>;

export interface Counted {
  pieces: Pieces;
  tokens: number;
}

export interface Bound {
  tokens: number;
  /** The part of it that is only a count of bytes. */
  byteTokens: number;
}

/** What a vendor's template adds around a request, around each value in it, and when it is continued. */
const TEMPLATE_TOKENS = { plain: 64, withTools: 512, forValue: 8, continued: 64 };

export function boundByBytes(fields: Fields): Bound {
  const hasTools = [fields.tools].flat().some(Boolean);
  const bytes = Buffer.byteLength(JSON.stringify(fields));
  return { tokens: bytes + TEMPLATE_TOKENS[hasTools ? "withTools" : "plain"], byteTokens: bytes };
}

export function boundInput(fields: Fields, pieces: Pieces, earlier: readonly Counted[]): Bound {
  const bounds = earlier.map((counted): Bound => {
    let byteTokens = 0;
    for (const [id, { count, bytes }] of pieces)
      byteTokens += Math.max(0, count - (counted.pieces.get(id)?.count ?? 0)) * bytes;
    return { tokens: counted.tokens + byteTokens + TEMPLATE_TOKENS.continued, byteTokens };
  });
  return bounds.reduce(
    (least, each) => (each.tokens < least.tokens ? each : least),
    boundByBytes(fields),
  );
}

/**
 * A piece is known by the keys above it, so that text cannot pass from a field that the vendor does
 * not count to one that it does. A line is also known by the line before it, because tokens can span
 * a line break: the line after a change is then taken as new.
 */
export function splitRequest(fields: Fields): Pieces {
  const pieces: Pieces = new Map();
  const add = (id: string, bytes: number): void =>
    void pieces.set(id, { count: (pieces.get(id)?.count ?? 0) + 1, bytes });
  const visit = (value: unknown, path: string, name: string): void => {
    if (Array.isArray(value)) {
      for (const item of value) visit(item, path, name);
      return;
    }
    add(path, name.length + TEMPLATE_TOKENS.forValue);
    if (typeof value === "object" && value !== null) {
      const { role = "" } = value as Fields;
      for (const [key, inner] of Object.entries(value)) visit(inner, `${path}${role}/${key}`, key);
      return;
    }
    let before = "";
    for (const line of String(value).split("\n")) {
      // Some templates give a value to the model as JSON, so it is measured with its escapes.
      add(`${path}\n${before}\n${line}`, Buffer.byteLength(JSON.stringify(line)));
      before = line;
    }
  };
  visit(fields, "", "");
  return pieces;
}
