import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { expect, test, vi } from "vitest";
import { upToMark } from "./pod-exec.ts";

test("output is passed on up to its mark, wherever it is split", async () => {
  const sent = "one \x01en\x01endlate";
  for (let at = 1; at < sent.length; at++) {
    const onMark = vi.fn();
    const chunks = Readable.from([sent.slice(0, at), sent.slice(at)]);
    expect(await text(chunks.pipe(upToMark("\x01end", onMark)))).toBe("one \x01en");
    expect(onMark).toHaveBeenCalledOnce();
  }
  expect(await text(Readable.from(["cut \x01e"]).pipe(upToMark("\x01end")))).toBe("cut \x01e");
});
