#!/usr/bin/env node
import module from "node:module";

const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
if (major < 24 || (major === 24 && minor < 15)) {
  console.error(`error: Pawl needs Node 24.15 or newer, and this is ${process.versions.node}.`);
  process.exit(1);
}
// Before anything else is loaded: stripping types and compiling are most of a short command's time.
module.enableCompileCache();
const { main } = await import("./program.ts");
process.exitCode = await main(process.argv.slice(2));
