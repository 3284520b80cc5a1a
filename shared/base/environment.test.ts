import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { property, unicode } from "../../test/support/properties.ts";
import { literalValue, withEnvironment } from "./environment.ts";

function valueIn(name, value, env = {}) {
  const [program, ...args] = withEnvironment({ [name]: value }, ["/usr/bin/printenv", name]);
  return execFileSync(program, args, { env, cwd: "/", encoding: "utf8" }).slice(0, -1);
}

test("a value names variables, and is otherwise text", () => {
  expect(valueIn("A", '$PWD:$B $$B $(echo no) `echo no` "\\', { B: "b" })).toBe(
    '/:b $B $(echo no) `echo no` "\\',
  );
});

property("any text survives as a literal", [unicode], (text) => {
  const value = text.replaceAll("\0", "").toWellFormed();
  expect(valueIn("A", literalValue(value))).toBe(value);
});

test("the variables through which the guard enters are added to", () => {
  expect(valueIn("PYTHONPATH", "src", { PYTHONPATH: "/guard" })).toBe("/guard:src");
  expect(valueIn("NODE_OPTIONS", "-a", { NODE_OPTIONS: "-r guard" })).toBe("-r guard -a");
  expect(valueIn("PYTHONPATH", "src")).toBe("src");
});
