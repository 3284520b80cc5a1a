// `pawl-tool NAME [JSON]`: Pawl's tools, for an agent that has a shell and no MCP.
const http = require("node:http");

const [name = "", json = "{}"] = process.argv.slice(2);
const url = `${process.env.PAWL_GATEWAY}/tools/${encodeURIComponent(name)}`;
const headers = { authorization: `Bearer ${process.env.PAWL_TOKEN}` };

http
  .request(url, { method: "POST", headers, agent: false }, (response) => {
    process.exitCode = response.statusCode === 200 ? 0 : 1;
    response.on("end", () => console.log()).pipe(process.stdout);
  })
  .end(json);
