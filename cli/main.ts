import { enableCompileCache } from "node:module";

// Before anything else is loaded: stripping types and compiling are most of a short command's time.
enableCompileCache();
const { main } = await import("./program.ts");
process.exitCode = await main(process.argv.slice(2));
