/** A copy of the Cholesky problem, set up by its own commands, in which kernels run on the CPU. */
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parse } from "yaml";
import { problemDir } from "../../../scripts/gpu/cases.ts";
import { nvccPath } from "../components.ts";

const here = import.meta.dirname;
export const { sealed } = parse(readFileSync(join(problemDir, "problem.yaml"), "utf8"));

export function openWorkshop() {
  const dir = mkdtempSync(join(tmpdir(), "pawl-test-"));
  cpSync(problemDir, dir, { recursive: true });
  const env = { ...process.env, PATH: nvccPath, LD_LIBRARY_PATH: dir, EMULATOR: here };
  const read = (name) => readFileSync(join(dir, name));
  const write = (name, bytes) => writeFileSync(join(dir, name), bytes);
  const attempt = (command) =>
    spawnSync("sh", ["-c", command.replace(/[{}]/g, "")], { cwd: dir, env, encoding: "utf8" });
  const must = (command) => {
    const ran = attempt(command);
    if (ran.status !== 0) throw new Error(`${command}: ${ran.error ?? ran.stderr}`);
    return ran;
  };

  must(sealed.setup);
  must(
    'nvcc -std=c++20 -cudart none -shared -Xcompiler -fPIC -I. -o libcuda.so.1 "$EMULATOR/driver.cpp"',
  );
  return {
    dir,
    read,
    write,
    must,
    generate(shapes) {
      must(`./generate input ${shapes}`);
      return read("input");
    },
    /** Runs the harness's own binary on `source`, under the stand-in driver. */
    emulate(source, input) {
      write("kernel.cu", source);
      write("input", input);
      must(
        'c++ -std=c++17 -O1 -shared -fPIC -include "$EMULATOR/device.h" -x c++ -o kernel.fatbin.so kernel.cu',
      );
      return { ...attempt(sealed.solve), results: read("output") };
    },
    judge(input, output) {
      write("input", input);
      write("output", output);
      return attempt(sealed.judge);
    },
  };
}

const REQUEST_BYTES = 40;

/** The calls in an input file, as harness/exchange.h lays it out. `a` is a view of the file. */
export function callsOf(input) {
  const calls = [];
  for (let at = 0; at < input.length; ) {
    const bytes = Number(input.readBigUInt64LE(at + 24));
    calls.push({
      batch: input.readInt32LE(at),
      n: input.readInt32LE(at + 4),
      isTimed: input[at + 16] === 1,
      a: new Float32Array(input.buffer, input.byteOffset + at + REQUEST_BYTES, bytes / 4),
    });
    at += REQUEST_BYTES + bytes;
  }
  return calls;
}

/** An output file, from a card that moves 1,000 bytes a microsecond. */
export function outputOf(answers) {
  const parts = answers.flatMap(({ l, deviceUs, hostUs = deviceUs + 50 }) => [
    Float64Array.of(deviceUs, hostUs, 50),
    l,
  ]);
  return Buffer.concat([Float64Array.of(1000), ...parts].map(({ buffer }) => Buffer.from(buffer)));
}
