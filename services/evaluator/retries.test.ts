import { expect, test } from "vitest";
import { withRetries } from "./retries.ts";

const never = new AbortController().signal;

test("a sandbox that breaks is opened again, but a command on the host is never run twice", async () => {
  const breaking = (count) => {
    let left = count;
    return async ({ onStdout }) => {
      onStdout?.(Buffer.from(`${left}`));
      if (left-- > 0) throw new Error("the engine hung up");
      return "ran";
    };
  };
  const needs = { signal: never, note: () => {} };
  const printed = [];
  const onStdout = (chunk) => printed.push(`${chunk}`);
  expect(await withRetries(breaking(2), needs)({ onStdout })).toBe("ran");
  expect(printed).toEqual(["0"]);
  await expect(withRetries(breaking(3), needs)({})).rejects.toThrow("hung up");
  await expect(withRetries(breaking(1), needs)({ isOnHost: true })).rejects.toThrow("hung up");
});
