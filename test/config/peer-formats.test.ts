/** Properties of what reads problems in others' formats: OpenEvolve's, ShinkaEvolve's and GPU MODE's. */

import { writeFileSync } from "node:fs";
import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { nvccCommand } from "../../kinds/optimize/load/gpu-mode/nvcc.ts";
import { readTask } from "../../kinds/optimize/load/gpu-mode/task.ts";
import { openEvolve } from "../../kinds/optimize/load/peers/openevolve.ts";
import { shinkaEvolve } from "../../kinds/optimize/load/peers/shinka.ts";
import { Source } from "../../shared/config/source.ts";
import { property, resaved, soup, unlessRefused, word, yamlValue } from "../support/properties.ts";

const folder = await mkdtempDisposable(join(tmpdir(), "pawl-test-"));
afterAll(() => folder.remove());

function save(name, text) {
  const path = join(folder.path, name);
  writeFileSync(path, text);
  return path;
}

/** YAML that has `value` at a dotted key. */
const at = (key, value) =>
  key.split(".").reduceRight((inner, name) => `{${name}: ${inner}}`, value);

describe("a peer's config", () => {
  save("evaluator.py", "");
  const PEERS = [
    [
      openEvolve,
      ["prompt.system_message", "evaluator", "evaluator.timeout", "evaluator.cascade_thresholds"],
    ],
    [shinkaEvolve, ["evo.task_sys_msg", "job.time", "job.extra_cmd_args", "job.extra_cmd_args.a"]],
  ];
  for (const [format, keys] of PEERS)
    property(
      `of ${format.name} is read, or is the user's fault, with any value at a key`,
      [fc.constantFrom(...keys), yamlValue],
      async (key, value) => {
        const path = save("config.yaml", at(key, value));
        const settings = await unlessRefused(() => format.read(folder.path, path));
        if (!settings) return;
        expect(settings.timeoutSeconds).toBeGreaterThan(0);
        expect(settings.timeoutSeconds).toBeLessThan(Infinity);
      },
    );

  test("with an argument that holds itself is refused by its line", () => {
    const path = save("config.yaml", at("job.extra_cmd_args.a", "&a [*a]"));
    expect(() => shinkaEvolve.read(folder.path, path)).toThrow(
      /config.yaml:\d: a value holds an alias of itself. Write it out./,
    );
  });

  const text = soup(["a", "n", ")", "#", '"""', "sys_msg = "]).map((it) => it.replaceAll("\0", ""));
  const quote = fc.constantFrom('"', "'", '"""', "'''");
  property(
    "has the task that its launch script spells, however saved",
    [fc.array(fc.tuple(text, quote), { minLength: 1 })],
    (parts) => {
      const strings = parts.map(([each, mark]) => {
        const escaped = each.replace(/["'\\]/g, "\\$&");
        return mark + (mark.length > 1 ? escaped : escaped.replaceAll("\n", "\\n")) + mark;
      });
      const script = `task_sys_msg = (\n${strings.join("\n")}\n)\nother = "no part of it"\n`;
      for (const saved of [script, ...resaved(script)]) {
        save("run_evo.py", saved);
        const { description } = shinkaEvolve.read(folder.path, undefined);
        expect(description).toBe(parts.map(([each]) => each).join(""));
      }
    },
  );
});

describe("a GPU MODE task", () => {
  function commandOf(config, rest = "") {
    const text = `files: []\nlang: cu\nconfig:\n  sources: [a.cu]\n  ${config}\n${rest}\n`;
    const source = new Source("task.yml", text);
    return nvccCommand(source, readTask(source), undefined);
  }

  const inConfig = fc.constantFrom("defines", "compile_flags", "include_dirs");
  const atTop = fc.constantFrom("tests", "templates", "test_timeout", "gpus", "seed", "libraries");
  const inPlace = fc.oneof(
    fc.tuple(inConfig, yamlValue).map(([key, value]) => [`${key}: ${value}`]),
    fc.tuple(atTop, yamlValue).map(([key, value]) => ["", `${key}: ${value}`]),
  );
  property("builds, or is the user's fault, with any value at a key", [inPlace], async (lines) => {
    const command = await unlessRefused(() => commandOf(...lines));
    if (command)
      expect(command.filter((each) => each[0] !== "-")).toEqual(["nvcc", "a.cu", "eval.out"]);
  });

  const text = soup(["a", "=", ";", "$(b)", "-o"]);
  property("gives nvcc each macro as one word", [word, text], (name, value) => {
    const command = commandOf(`defines: {${name}: ${JSON.stringify(`(${value})`)}}`);
    expect(command).toContain(`-D${name}=(${value})`);
  });
});
