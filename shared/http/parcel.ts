/** A body: JSON alone, or a tar archive of that JSON and then some blobs. No name in it is ever a path. */
import type { Readable } from "node:stream";
import { buffer, json as readJson } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { extract, pack } from "tar-stream";

export const TAR = "application/x-tar";
export const JSON_TYPE = "application/json";

export interface Parcel<Json = unknown> {
  json: Json;
  blobs?: readonly Buffer[] | undefined;
}

export async function wrap({ json, blobs = [] }: Parcel): Promise<{ type: string; bytes: Buffer }> {
  const text = Buffer.from(JSON.stringify(json));
  if (blobs.length === 0) return { type: JSON_TYPE, bytes: text };
  const archive = pack();
  archive.entry({ name: "body.json" }, text);
  for (const [index, blob] of blobs.entries()) archive.entry({ name: `${index}` }, blob);
  archive.finalize();
  return { type: TAR, bytes: await buffer(archive as AsyncIterable<Buffer>) };
}

export async function unwrap(
  type: unknown,
  body: AsyncIterable<Buffer>,
): Promise<Parcel & { blobs: Buffer[] }> {
  if (type !== TAR) return { json: await readJson(body as Readable), blobs: [] };
  const parts: Buffer[] = [];
  await eachEntry(body, async (_, bytes) => void parts.push(await buffer(bytes)));
  return { json: JSON.parse(`${parts.shift()}`), blobs: parts };
}

export async function eachEntry(
  archive: AsyncIterable<Buffer>,
  visit: (name: string, bytes: AsyncIterable<Buffer>) => Promise<void>,
): Promise<void> {
  const entries = extract();
  const visitAll = async (): Promise<void> => {
    for await (const entry of entries)
      await visit(entry.header.name, entry as AsyncIterable<Buffer>);
  };
  await Promise.all([pipeline(archive, entries as unknown as NodeJS.WritableStream), visitAll()]);
}
