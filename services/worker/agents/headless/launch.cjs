// Runs inside the coder's sandbox, whose one way out is a Unix socket. CLIs want a URL, so this puts
// that socket on a loopback port, and starts the CLI with the address filled in.
const { spawn } = require("node:child_process");
const fs = require("node:fs");
const net = require("node:net");
const path = require("node:path");

const SOCKET = ".pawl/counter/socket";
const spec = JSON.parse(fs.readFileSync(path.join(__dirname, "spec.json"), "utf8"));

// With the worker gone there is no model, no gate and nobody to end this.
net
  .connect(SOCKET)
  .on("error", (error) => console.error(`pawl: ${error.message}`))
  .on("close", () => process.kill(0, "SIGKILL"))
  .resume();

const server = net.createServer((client) => {
  const worker = net.connect(SOCKET);
  client.on("error", () => worker.destroy()).pipe(worker);
  worker.on("error", () => client.destroy()).pipe(client);
});

server.listen(0, "127.0.0.1", () => {
  const values = { gateway: `http://127.0.0.1:${server.address().port}`, home: process.env.HOME };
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
});
