/** What an agent's own program can and cannot show, and the controls that it does not choose. */
import { describe, expect, test } from "vitest";
import { suite } from "../support/components.ts";
import { claim, even, FAILS, HOLDS, openBench, REVISING, says } from "../support/verify.ts";

describe("an agent's program", () => {
  test("makes its claim tested, and what the user proves from that conditional", async () => {
    const bench = await openBench({
      claims: [claim("a", 2), claim("b", 4, { needs: ["a"] })],
      run: REVISING,
    });
    const worker = await bench.take();
    await worker.sendBack("a");
    await worker.end();
    const boast = says({ result: "holds", proof: "SymPy", cases: "n up to 40" });
    await bench.list([claim("a", 2)], {
      files: { "checks/even.sh": even(`[ $n != 2 ] || { ${boast}; exit; }`) },
    });
    await bench.work();
    expect(bench.labels()).toEqual({ a: "tested", b: "conditional" });
    expect(bench.state.kind.presenter.summary(bench.state).claims).toMatchObject({
      solid: 1,
      tested: 1,
    });
    const results = bench.document("results.md");
    expect(results).toContain("**Cases tried:** n up to 40, as the program reports");
    expect(results).not.toContain("SymPy");
    expect(bench.document("claims.md")).toMatch(
      /Its data:\s+```\n2\n.*73110.*73111.*`2 to 3.*: fails.*read n/s,
    );
  });

  test("is refused if it knows only its controls, or passes over a number of the claim", async () => {
    const quote = "(a) 6 + 8 = 2k";
    const bench = await openBench({
      claims: [claim("a", 6, { quote })],
      isBare: true,
      run: REVISING,
    });
    const coder = await bench.take();
    const list = (check, program) =>
      coder.list([claim("a", 6, { quote, check })], { files: { "checks/even.sh": program } });
    const byHeart = `read n < "$1"; if [ $n = 73111 ]; then ${FAILS}; else ${HOLDS}; fi`;
    expect(await list({}, byHeart)).toContain(
      "still holds when the gate changes the claim (6 to 7",
    );
    const pair = { data: [6, 8], positive: [2, 2], negatives: [[3, 2]] };
    const firstAlone = even("n=$(echo $n | tr -d '[' | cut -d, -f1)");
    expect(await list(pair, firstAlone)).toContain("(8 to 9");
    expect(await list(pair, even("n=$(echo $n | tr -d '][' | tr , +); n=$(($n))"))).toContain(
      "is adopted",
    );
  });

  test("can be tried before it is submitted, for no trial and no review", async () => {
    const claims = [claim("a", 2), claim("b", 3)];
    const bench = await openBench({ claims, isBare: true, run: REVISING });
    const told = await (await bench.take()).list(claims, { form: "try_claims" });
    expect(told).toMatch(/a: it is tested, and not proved\nb: it fails: 3 is odd/);
    expect([bench.labels(), bench.state.kindState.listings[0].trials]).toEqual([{}, []]);
    expect(bench.state.settled.at(-1).reviews).toEqual([]);
  });

  test("may read the source's own data", async () => {
    const check = { run: "sh table.sh {data} {source}" };
    const files = {
      "paper/table.csv": "73110\n8\n",
      "paper/note.md": "(a) 8 = 2k\n",
      "checks/table.sh": `read n < "$1"; if grep -qx $n "$2/table.csv"; then ${HOLDS}; else ${FAILS}; fi`,
    };
    const bench = await openBench({
      claims: [claim("a", 8, { check })],
      files,
      run: { source: "paper" },
    });
    expect(await bench.work()).toContain("a holds");
  });
});

suite("a check that runs a worker's code", ["python"], () => {
  const judge = (getHalf) => `import json, subprocess, sys
n, path = int(open(sys.argv[1]).read()), sys.argv[2] + "/half.py"
half = ${getHalf}
print(json.dumps({"result": "holds" if str(half).strip() == str(n / 2)[:-2] and n % 2 == 0 else "error"}))`;
  const open = (run, half, files) => {
    const check = { run: `${run} {data} {evidence}`, positive_evidence: half };
    return openBench({ claims: [claim("a", 8, { check })], files });
  };

  test.each([
    [
      "python3 c.py",
      { "half.py": "half = n // 2" },
      { "checks/c.py": judge('exec(open(path).read()) or globals()["half"]') },
    ],
    ["sh c.sh", { half: "h=$((n / 2))" }, { "checks/c.sh": even('. "$2/half"') }],
  ])("in its own process is refused: %s", async (...given) => {
    const bench = await open(...given.slice(0, 3));
    expect(bench.state.ending.reason).toContain("runs the evidence in its own process");
  });

  test("in a child process is not", async () => {
    const inChild = judge(
      'subprocess.run(["python3", path, str(n)], capture_output=True, text=True).stdout',
    );
    const half = "import sys; print(int(sys.argv[1]) // 2)";
    const bench = await open("python3 c.py", { "half.py": half }, { "checks/c.py": inChild });
    expect(await bench.work({ files: { "evidence/a/half.py": half } })).toContain("a holds");
  });
});
