/** Properties of what reads programs' output, archives, frames and the ledger's lines. */
import { join } from "node:path";
import { PassThrough, Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { pack } from "tar-stream";
import { describe, expect, test } from "vitest";
import { readPopcorn } from "../kinds/optimize/steps/remote.ts";
import { readScore } from "../kinds/optimize/steps/score.ts";
import { readCheckResult } from "../kinds/verify/gate/steps.ts";
import { readGuardReport } from "../services/evaluator/guard/guard.ts";
import { asFinalEvent, meterFor } from "../services/worker/gateway/usage.ts";
import { LimitError } from "../shared/base/errors.ts";
import { parseDevices } from "../shared/devices/smi.ts";
import { unwrap, wrap } from "../shared/http/parcel.ts";
import { EMPTY, follow, seal } from "../shared/ledger/chain.ts";
import { readMirror, rewriteMirror } from "../shared/ledger/mirror.ts";
import { fromTar, toTar } from "../shared/sandbox/tar.ts";
import { openTunnel } from "../shared/sandbox/tunnel.ts";
import { inflate, untar } from "../shared/sources/archive.ts";
import { folder } from "./support/project.ts";
import {
  bytes,
  chunksOf,
  property,
  sizes,
  soup,
  unicode,
  unlessRefused,
  word,
} from "./support/properties.ts";

const finite = fc.double({ noNaN: true, noDefaultInfinity: true }).map((each) => each + 0);
const ending = fc.constantFrom("\n", "\r\n");

describe("a program's output", () => {
  const JSON_PIECES = [
    '{"score":',
    "1",
    "e999",
    '"',
    "}",
    "null",
    "true",
    "[",
    "]",
    "NaN",
    ",",
    "-",
  ];

  property(
    "has its score on its last line, whatever came before",
    [soup(JSON_PIECES), finite, unicode, ending],
    (before, score, feedback, end) => {
      const stdout = [before, JSON.stringify({ score, feedback, size: 3 }), " ", ""].join(end);
      expect(readScore(stdout, "cost")).toEqual({ score, feedback, metrics: [["size", 3]] });
    },
  );

  property("has a finite score or none", [soup(JSON_PIECES, 3)], (value) => {
    const read = readScore(`{"score":${value}}`, "cost");
    if (typeof read === "string") expect(read).toMatch(/cost/);
    else expect(read.score).toBe(Number(value.replace(/^\s*"|"\s*$/g, "")));
    expect(Number.isFinite(read.score ?? 0)).toBe(true);
  });

  property(
    "from a check refutes with its witness whole, and only if it exits 0",
    [soup(JSON_PIECES), fc.bigInt(), ending],
    (before, witness, end) => {
      const stdout = [before, `{"result": "fails", "witness": ${witness}}`, ""].join(end);
      const read = (code, text) =>
        readCheckResult({}, { ending: { kind: "exited", code }, stdout: text, stderr: "" });
      expect(read(0, stdout)).toMatchObject({ result: "fails", witness: `${witness}` });
      expect([read(1, stdout).result, read(0, before).result]).toEqual(["error", "error"]);
    },
  );

  const time = soup(["1", "0", ".", "e999", "Infinity", "-"], 3);
  property(
    "from popcorn has a finite, positive score or none",
    [time, ending],
    (text, end) => {
      for (const line of [`Geomean score on B200: ${text} s`, `⏱ ${text} ± 1 ms`]) {
        const { score = 1 } = readPopcorn(line + end);
        expect(score > 0 && Number.isFinite(score)).toBe(true);
      }
    },
    [["1e999", "\n"]],
  );

  const card = fc.record({
    model: fc
      .array(word, { minLength: 1, maxLength: 3 })
      .map((words) => `NVIDIA ${words.join(", ")}`),
    memoryMb: fc.nat(),
    pids: fc.array(fc.nat(), { maxLength: 2 }),
  });
  property(
    "from nvidia-smi has each device, among any prose",
    [fc.array(card, { maxLength: 3 }), soup(["Unable", ",", "[N/A]", "1", " "]), ending],
    (cards, prose, end) => {
      const rows = cards.flatMap(({ model, memoryMb }, at) => [
        prose,
        `${at}, GPU-${at}, ${memoryMb}, 580.1, [N/A], 0x04, [N/A], ${model}`,
      ]);
      const running = cards.flatMap(({ pids }, at) => pids.map((pid) => `GPU-${at}, ${pid}`));
      expect(parseDevices(rows.join(end), running.join(end))).toMatchObject(
        cards.map((each, index) => ({ ...each, index, throttled: ["power cap"] })),
      );
    },
  );

  const report = soup(["\nsign\t", "\t", "a", "\x1b[2J", "\r", "\u202e", "😀".repeat(150)]);
  property(
    "in the guard's report is bounded and printable, and hides no sign",
    [report, bytes],
    (text, noise) => {
      const signs = readGuardReport(
        Buffer.concat([noise, Buffer.from(`${text}\nsign\treal\tIt did.\n`)]),
      );
      expect(signs.at(-1)).toEqual({ key: "real", evidence: "It did." });
      for (const { key, evidence } of signs) {
        expect([key.length <= 200, evidence.length <= 400]).toEqual([true, true]);
        expect(key + evidence).not.toMatch(/[\p{C}\u2028]/u);
      }
    },
  );
});

describe("a vendor's usage", () => {
  const details = ({ cachedInput, cacheWrite }) => ({
    cached_tokens: cachedInput,
    cache_write_tokens: cacheWrite,
  });
  const allInput = ({ input, cachedInput, cacheWrite }) => input + cachedInput + cacheWrite;
  const REPLIES = {
    chat: (used) => ({
      usage: {
        prompt_tokens: allInput(used),
        completion_tokens: used.output,
        prompt_tokens_details: details(used),
      },
    }),
    responses: (used) => ({
      status: "completed",
      usage: {
        input_tokens: allInput(used),
        output_tokens: used.output,
        input_tokens_details: details(used),
      },
    }),
    messages: (used) => ({
      usage: {
        ...{ input_tokens: used.input, output_tokens: used.output },
        ...{
          cache_read_input_tokens: used.cachedInput,
          cache_creation_input_tokens: used.cacheWrite,
        },
      },
    }),
  };
  const api = fc.constantFrom(...Object.keys(REPLIES));
  const usageOf = (count) =>
    fc.record({ input: count, cachedInput: count, cacheWrite: count, output: count });
  const metered = (name, used, others = []) => {
    const meter = meterFor(name);
    for (const event of [...others, asFinalEvent(name, REPLIES[name](used)), ...others])
      meter.see(event);
    return meter.usage;
  };

  property(
    "is read from its final event, among any others",
    [api, usageOf(fc.nat()), fc.array(fc.jsonValue({ maxDepth: 1 }), { maxLength: 3 })],
    (name, used, others) => expect(metered(name, used, others)).toEqual(used),
  );

  const odd = fc.constantFrom(0, 7, 7, 7, -1, 0.5, 1e300, "7", null);
  property("is whole and not negative, or is not believed", [api, usageOf(odd)], (name, used) => {
    for (const count of Object.values(metered(name, used) ?? {}))
      expect(Number.isSafeInteger(count) && count >= 0).toBe(true);
  });
});

describe("an archive", () => {
  const part = fc.constantFrom(
    "a",
    "b c",
    "é",
    "😀",
    "-",
    "a\nb",
    "a\\b",
    "x".repeat(99),
    "й".repeat(70),
  );
  const path = fc
    .array(part, { minLength: 1, maxLength: 3 })
    .map((parts) => `${parts.join("/")}.f`);
  const file = fc.record({ mode: fc.constantFrom("file", "executable"), bytes });
  const link = fc.record({ mode: fc.constant("link"), bytes: path.map(Buffer.from) });
  const filesOf = (each) =>
    fc.array(fc.tuple(path, each), { maxLength: 3 }).map((all) => new Map(all));
  /** Buffers are slow to compare byte by byte. */
  const shown = (files) =>
    [...files].map(([name, each]) => [name, each.mode, each.bytes.toString("hex")]);

  property(
    "of a sandbox gives back its files, in any chunks, up to the limit",
    [filesOf(fc.oneof(file, link)), sizes],
    async (files, lengths) => {
      const chunks = chunksOf(await toTar(files, "work", 1), lengths);
      const total = files.values().reduce((sum, each) => sum + each.bytes.length, 0);
      const read = (most) =>
        fromTar(Readable.from(chunks), () => true, { name: "it", bytes: most, fileCount: 3 });
      expect(shown(await read(total))).toEqual(shown(files));
      if (total > 0) await expect(read(total - 1)).rejects.toThrow(LimitError);
    },
  );

  property(
    "of a source gives back its files, and if cut short no part of one",
    [filesOf(file), fc.nat()],
    async (files, cut) => {
      const tar = await toTar(files, "", 1);
      expect(shown(await untar("a", await inflate("a", gzipSync(tar))))).toEqual(shown(files));
      const some = (await unlessRefused(() => untar("a", tar.subarray(0, cut % tar.length)))) ?? [];
      expect(shown(some)).toEqual(shown(files).slice(0, some.size ?? 0));
    },
  );

  const name = soup(["a", "/", "..", ".", ".git"], 5).filter(Boolean);
  const entry = fc.record({
    name,
    linkname: name,
    type: fc.constantFrom("file", "file", "link", "symlink"),
  });
  property(
    "of a source is refused, or has only files inside its folder",
    [fc.array(entry, { maxLength: 2 })],
    async (entries) => {
      const archive = pack();
      for (const header of entries) archive.entry(header, "");
      archive.finalize();
      const tar = await buffer(archive);
      for (const [each, { mode }] of (await unlessRefused(() => untar("a", tar))) ?? []) {
        expect(each).not.toMatch(/^\/|(^|\/)(\.\.?|\.git)(\/|$)|\0|^$/);
        expect(mode).toBe("file");
      }
    },
  );

  const parcel = fc.record({ json: fc.array(unicode), blobs: fc.array(bytes, { maxLength: 3 }) });
  property(
    "in a request gives back its parcel, and if cut short no part of a blob",
    [parcel, sizes, fc.nat()],
    async ({ json, blobs }, lengths, cut) => {
      const { type, bytes: body } = await wrap({ json, blobs });
      const hex = (all) => all.map((blob) => blob.toString("hex"));
      const read = (some) => unwrap(type, Readable.from(chunksOf(some, lengths)));
      const whole = await read(body);
      expect([whole.json, hex(whole.blobs)]).toEqual([json, hex(blobs)]);
      const short = await read(body.subarray(0, cut % body.length)).catch(() => ({ blobs: [] }));
      expect(hex(short.blobs)).toEqual(hex(blobs).slice(0, short.blobs.length));
    },
  );
});

const frames = fc.array(
  fc.tuple(
    fc.nat(2),
    bytes.filter(({ length }) => length > 0),
  ),
  { maxLength: 6 },
);
property(
  "a tunnel sorts its frames by connection, in any chunks",
  [frames, sizes],
  async (all, lengths) => {
    const stream = [[1, ""], [2, ""], ...all].flatMap(([id, body]) => {
      const header = Buffer.alloc(8);
      header.writeUInt32BE(id, 0);
      header.writeUInt32BE(body.length, 4);
      return [header, Buffer.from(body)];
    });
    const stdout = new PassThrough();
    const ends = [];
    ends.push(
      openTunnel(new PassThrough().resume(), stdout, (connection) => ends.push(connection)),
    );
    for (const chunk of chunksOf(Buffer.concat(stream), lengths)) stdout.emit("data", chunk);
    const sent = (id) =>
      all.flatMap(([to, body]) => (to === id ? body.toString("hex") : [])).join("");
    expect(ends.map((end) => end.read()?.toString("hex") ?? "")).toEqual([0, 1, 2].map(sent));
  },
);

describe("the ledger", () => {
  const lineOf = (text) =>
    seal({
      ...{ seq: 1, id: "a", at: "2001-01-01T00:00:00.000Z", type: "steering.updated" },
      ...{ version: 1, layer: "operator", text, prev: EMPTY.hash },
    }).line;
  const text = soup(['","hash":"', "}", "\ud800", "\r", "a"]);

  property(
    "takes back any line that it sealed, and none that was changed",
    [text, fc.nat(), fc.constantFrom("", "0", "a", "é", "  ")],
    (said, place, other) => {
      const line = lineOf(said);
      expect(follow(EMPTY, Buffer.from(line).toString())).toMatchObject({ text: said });
      const at = place % line.length;
      const edited = line.slice(0, at) + other + line.slice(at + 1);
      if (edited !== line) expect(follow(EMPTY, edited)).toMatch(/edited/);
    },
  );

  test.each([0, 1, 2, 3, 4])(
    "reads its mirror whole, with a letter %i bytes before a chunk's end",
    (before) => {
      const path = join(folder(), "ledger.jsonl");
      const lines = [`\uFEFF${"a".repeat(2 ** 20 - 3 - before)}😀`, "\r\u2028é", ""];
      rewriteMirror(
        path,
        lines.map((line) => ({ line })),
      );
      expect([...readMirror(path)]).toEqual(lines.map((line) => `${line}\n`));
    },
  );
});
