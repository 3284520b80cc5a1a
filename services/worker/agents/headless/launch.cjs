// Runs inside the coder's sandbox, behind its tunnel. Starts the CLI with the gateway's address filled in.
const { spawn } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

const spec = JSON.parse(fs.readFileSync(path.join(__dirname, "spec.json"), "utf8"));
const values = { gateway: process.env.PAWL_GATEWAY, home: process.env.HOME };
const fill = (text) => text.replace(/<<(gateway|home)>>/g, (_, name) => values[name]);

for (const [name, text] of Object.entries(spec.files)) {
  fs.mkdirSync(path.dirname(path.join(values.home, name)), { recursive: true });
  fs.writeFileSync(path.join(values.home, name), fill(text));
}
const env = { ...process.env, PATH: `${__dirname}:${process.env.PATH}` };
for (const [name, value] of Object.entries(spec.env)) env[name] = fill(value);
const stdin = spec.stdin ? fs.openSync(spec.stdin, "r") : "ignore";
const [program, ...args] = spec.argv.map(fill);
spawn(program, args, { env, stdio: [stdin, "inherit", "inherit"] })
  .on("error", (error) => {
    console.error(`pawl: ${error.message}`);
    process.exit(127);
  })
  .on("exit", (code) => process.exit(code ?? 1));
