/** What makes a candidate new, and what does not. */
import { describe, expect, test } from "vitest";
import { textFile } from "../../shared/base/files.ts";
import { limits } from "../../shared/base/limits.ts";
import { hashShape, SEED_SHAPE } from "./shape.ts";

const tree = (files) =>
  new Map(Object.entries(files).map(([path, file]) => [path, file.bytes ? file : textFile(file)]));
const isSame = async (path, a, b) =>
  (await hashShape(tree({ [path]: a }), tree({ [path]: b }))) === SEED_SHAPE;
const go = (body) => `package a\n${body}\n`;
const kernel = "__global__ void k(float* x) { __shared__ float s[8]; x[0] = s[0]; }\n";

test.each([
  ["a.py", "def f(x):\n    return x+1\n", "# why\n\ndef f( x ):  # so\n\n\treturn x + 1"],
  ["a.py", "x = [1, 2]\n", "x = [\n    1,  # one\n  2\n]\r\n"],
  [
    "a.py",
    "def f():\n    return 1\n",
    '"""M."""\ndef f():\n    """F.\n\n    G."""\n    return 1\n',
  ],
  ["a.py", 'class A:\n    """One."""\n', "class A:\n    'Two.'\n"],
  ["a.py", "if a:\n    b\nc\n", "if a:\n# x\n    b\n        # y\nc\n"],
  ["a.py", "#!/bin/python\nx = 'é😀', 1\n", "#!/bin/python\n# 😀\nx='é😀',1 # é\n"],
  ["a.py", "# EVOLVE-BLOCK-START\nx = 1\n", "# EVOLVE-BLOCK-START\n# try\n\nx=1\n"],
  [
    "a.js",
    "function f(){if(a){b();}return 1;}",
    "/** F. */\nfunction f() {\n  if (a) {\n    b();\n  }\n  return 1; // x\n}\n",
  ],
  ["a.js", "a = 1\nb = 2\n", "a = 1 // x\n\n/* y */\nb = 2"],
  ["a.ts", "const a: string = f<T>(1);", "const a:string=\n  f<T>( 1 ); // x"],
  ["a.tsx", "const a = <b>c</b>;", "// x\nconst a =\n  <b>c</b>;"],
  [
    "a.c",
    "#include <a.h>\n#define N 1\nint f(){return N;}",
    "/* x */\n#include <a.h> // y\n\n#define N 1\n\nint f()\n{\n  return N;\n}\n",
  ],
  [
    "a.cpp",
    "template<class T> T f(T a){return a;}",
    "template <class T>\nT f(T a) { return a; } // x",
  ],
  [
    "a.cu",
    `${kernel}void g(){k<<<1,2>>>(x);}`,
    `// x\n${kernel.replaceAll(" {", "\n{\n")}\nvoid g() {\n  k<<<1, 2>>>(x);\n}`,
  ],
  ["a.cs", "class A{int F(){return 1;}}", "// x\nclass A\n{\n  int F() { return 1; }\n}"],
  ["a.rs", 'fn f(){println!("a",1);}', '// x\nfn f() {\n  /* y /* z */ */ println!("a", 1);\n}'],
  ["a.go", go("func f() int { return 1 }"), go("\n// F.\nfunc f() int {\n\treturn 1 // x\n}")],
  [
    "A.java",
    "class A{int f(){return 1;}}",
    "/** A. */\nclass A {\n  int f() { return 1; } // x\n}",
  ],
  ["a.sh", "if a; then\nb c\nfi\n", "# x\nif a;  then\n\n  b   c # y\nfi"],
  ["a.rb", "def f(x)\nx + 1\nend\n", "# x\ndef f(x)\n  x  + 1 # y\n\nend"],
  ["a.php", "<?php function f(){return 1;}", "<?php\n// x\nfunction f() {\n  return 1; # y\n}\n"],
])("comments and layout make no new %s: %j", async (path, a, b) => {
  expect(await isSame(path, a, b)).toBe(true);
  expect(
    await isSame(
      path,
      a,
      b.replace(/\b[1bT]\b|class A/, (word) => `${word}0`),
    ),
  ).toBe(false);
});

describe("a new candidate", () => {
  const differ = async (path, a, b) => expect(await isSame(path, a, b)).toBe(false);

  test.each([
    ["a.py", "if a:\n  b\n  c\n", "if a:\n  b\nc\n"],
    ["a.py", "x = 'a b'", "x = 'a  b'"],
    ["a.py", "x = '\\n \\n'", "x = '\\n  \\n'"],
    ["a.py", "x = '# a'", "x = '# b'"],
    ["a.py", "f'{x=}'", "f'{x = }'"],
    ["a.py", "def f():\n  f'{a()}'\n  b\n", "def f():\n  b\n"],
    ["a.js", "function f(){return x}", "function f(){return\nx}"],
    ["a.js", "function f(){return /* */ x}", "function f(){return /*\n*/ x}"],
    ["a.js", "a\n++\nb", "a++\nb"],
    ["a.js", "x = `a\n b`", "x = `a\n  b`"],
    ["a.js", "x = /a b/", "x = /a  b/"],
    ["a.tsx", "x = <a><b/> <c/></a>", "x = <a><b/><c/></a>"],
    ["a.c", "#define F(x) x\n", "#define F (x) x\n"],
    ["a.c", "int a; // x\nint b;\n", "int a; // x\\\nint b;\n"],
    ["a.c", "char c = ' ';", "char c = '\t';"],
    ["a.cpp", 'auto s = R"( a)";', 'auto s = R"(  a)";'],
    ["a.cu", kernel, kernel.replace("global", "device")],
    ["a.cu", kernel, kernel.replace("__shared__", "")],
    ["a.cu", "void g(){k<<<1,2>>>(x);}", "void g(){k(1,2)(x);}"],
    ["a.rs", 'const A: &str = r" a";', 'const A: &str = r"  a";'],
    ["a.go", go("var a = ` a`"), go("var a = `  a`")],
    ["A.java", 'class A{String s="""\n a\nb""";}', 'class A{String s="""\n  a\nb""";}'],
    ["a.sh", "a=b c", "a= b c"],
    ["a.sh", "a b", "a\nb"],
    ["a.sh", "a b\n", "a b\r\n"],
    ["a.sh", 'a "b"#c', 'a "b"#d'],
    ["a.sh", "a \\ #c", "a \\ #d"],
    ["a.sh", "cat <<E\n a\nE\n", "cat <<E\n  a\nE\n"],
    ["a.sh", "cat <<E\n# a\nE\n", "cat <<E\n# b\nE\n"],
    ["a.rb", "f -1", "f - 1"],
    ["a.rb", "x = <<E\n a\nE\n", "x = <<E\n  a\nE\n"],
    ["a.php", "<?php f(); ?> a", "<?php f(); ?>  a"],
  ])("is made by blanks and text that mean something in %s: %j, %j", differ);

  test.each([
    ["a.py", "a\n  b\n", "a\nb\n"],
    ["a.py", "  a\n", "a\n"],
    ["a.py", "x =\n1\n", "x = 1\n"],
    ["a.py", "if a:\n    b\n  c\n", "if a:\n    b\nc\n"],
    ["a.py", "if a:\n\tb\n        c\n", "if a:\n\tb\n\tc\n"],
    ["a.py", "def f():\n    'F'\n      b\n", "def f():\n    b\n"],
    ["a.py", "def f():\n", "def f():\n    'F'\n"],
    ["a.py", "'C:\\Users'\na\n", "'C:/Users'\na\n"],
    ["a.js", "throw\nx", "throw x"],
    ["a.js", "f = a\n=> 1", "f = a => 1"],
    ["a.c", "#if A\n#endif int a;\n", "#if A\n#endif\nint a;\n"],
    ["a.c", "int a; #include <b>\n", "int a;\n#include <b>\n"],
    ["a.c", "#if A\n#endif /*\n*/ int a;\n", "#if A\n#endif\nint a;\n"],
    ["a.c", "int a = 0x1e+2;", "int a = 0x1e + 2;"],
    ["a.sh", "cat <<E\na\nE \nb\n", "cat <<E\na\nE\nb\n"],
    ["a.go", go("func f()\n{}"), go("func f() {}")],
    ["a.go", go("var a = []int{1\n}"), go("var a = []int{1}")],
    ["a.rs", "fn f() { /// x\n}", "fn f() { // x\n}"],
  ])("is made by repairing what only the compiler refuses in %s: %j", differ);

  test.each([
    ["a.py", "#!/bin/python -O\n", "a\n"],
    ["a.py", "# coding: latin-1\n", "a\n"],
    ["a.py", "# cython: boundscheck=False\n", "a\n"],
    ["a.py", "# pythran export f(int)\n", "a\n"],
    ["a.py", "# type: ignore\n", "a\n"],
    ["a.py", "# EVOLVE-BLOCK-END\n", "a\n"],
    ["a.py", "'''>>> f()'''\n", "a\n"],
    ["a.py", "'''Usage'''\n", "print(__doc__)\n"],
    ["a.js", "#!/bin/node\n", "a\n"],
    ["a.js", "//# sourceURL=a\n", "a\n"],
    ["a.js", "/* @__PURE__ */", "a()\n"],
    ["a.ts", "// @ts-expect-error\n", "a\n"],
    ["a.ts", '/// <reference path="b" />\n', "a\n"],
    ["a.c", "#pragma once\n", "int a;\n"],
    ["a.c", "// x\n", "int a = __LINE__;\n"],
    ["a.go", "//go:build linux\n\n", go("")],
    ["A.java", "// \\u000a class B {}\n", "class A {}"],
    ["a.sh", "#!/bin/sh -e\n", "a\n"],
    ["a.rb", "# frozen_string_literal: true\n", "a\n"],
  ])("is made by a comment that is acted on in %s: %j", (path, comment, code) =>
    differ(path, comment + code, code),
  );

  test.each([
    ["a.sh", "#!/bin/sh\na\n", "\n#!/bin/sh\na\n"],
    ["a.ts", "a; // @ts-ignore\nb;", "a; b; // @ts-ignore"],
    ["a.go", go('// #define A 1\nimport "C"'), go('// #define A 2\nimport "C"')],
    ["a.go", `// +build a\n\n${go("")}`, `// +build a\n${go("")}`],
  ])("is made by moving or editing a directive in %s: %j", differ);

  test.each([
    ["a syntax error", "a.py", "def f(:\n"],
    ["an unknown language", "a.xyz", "a\n"],
    ["a control character", "a.py", "a = '\0'\n"],
    ["too many bytes", "a.py", "#".repeat(limits.syntax.fileBytes)],
  ])("is made by any byte of a file with %s", (_, path, text) => differ(path, text, `${text}\n`));

  test("is made by bytes that are not UTF-8", () => {
    const file = (byte) => ({ mode: "file", bytes: Buffer.from([0x61, 0x3d, 0x27, byte, 0x27]) });
    return differ("a.py", file(0xfe), file(0xff));
  });

  test("is made by any byte of a link", () => {
    const link = (target) => ({ mode: "link", bytes: Buffer.from(target) });
    return differ("a.py", link("a/b"), link("a / b"));
  });
});

describe("a tree", () => {
  const seed = { "a.py": "a = 1\n", "b.py": "b = 1\n" };
  const shape = (files) => hashShape(tree(files), tree(seed));

  test("has a shape of its own for each edit, addition, removal, move and mode", async () => {
    const shapes = await Promise.all(
      [
        seed,
        { ...seed, "a.py": "a = 2\n" },
        { ...seed, "b.py": "a = 2\n" },
        { ...seed, "c.py": "" },
        { ...seed, c: { mode: "folder", bytes: Buffer.alloc(0) } },
        { "a.py": seed["a.py"] },
        { "a.py": seed["a.py"], "c.py": seed["b.py"] },
        { ...seed, "a.py": { ...textFile(seed["a.py"]), mode: "executable" } },
      ].map(shape),
    );
    expect(shapes[0]).toBe(SEED_SHAPE);
    expect(new Set(shapes).size).toBe(shapes.length);
    for (const hash of shapes) expect(hash).toMatch(/^[0-9a-f]{64}$/);
  });

  test("keeps its shape in any order, and when another file gains a comment", async () => {
    expect(await shape({ "c.py": "c", "b.py": "b=1 # x", "a.py": "a=2" })).toBe(
      await shape({ ...seed, "a.py": "a = 2\n", "c.py": "c\n" }),
    );
  });

  test("is parsed only up to the bound for one candidate", async () => {
    const { fileBytes, candidateBytes } = limits.syntax;
    const filled = (count, letter) => {
      const text = `#${letter.repeat(fileBytes - 1)}`;
      return tree(Object.fromEntries(Array.from({ length: count }, (_, n) => [`${n}.py`, text])));
    };
    const most = candidateBytes / fileBytes;
    expect(await hashShape(filled(most, "a"), filled(most, "b"))).toBe(SEED_SHAPE);
    expect(await hashShape(filled(most + 1, "a"), filled(most + 1, "b"))).not.toBe(SEED_SHAPE);
  });

  test("may nest deeper than the call stack", async () => {
    const deep = `x = ${"[".repeat(20_000)}${"]".repeat(20_000)}`;
    expect(await isSame("a.js", deep, `${deep} // x`)).toBe(true);
  });

  test("is parsed afresh after a parse that was given up", async () => {
    expect(await isSame("a.py", ") ( def :\n".repeat(2_000), "")).toBe(false);
    expect(await isSame("a.py", "fresh = 1", "fresh=1")).toBe(true);
  });
});
