import { fromJsonSchema, McpServer } from "@modelcontextprotocol/server";

export interface McpTool {
  name: string;
  description: string;
  parameters: Record<string, unknown>;
}

/** An MCP server for these tools. `use` takes a tool's name and its arguments as JSON. */
export function mcpServer(
  tools: readonly McpTool[],
  use: (name: string, json: string) => Promise<string>,
): McpServer {
  const server = new McpServer({ name: "pawl", version: "1" });
  for (const { name, description, parameters } of tools) {
    server.registerTool(
      name,
      { description, inputSchema: fromJsonSchema(parameters) },
      async (input: unknown) => ({
        content: [{ type: "text", text: await use(name, JSON.stringify(input ?? {})) }],
      }),
    );
  }
  return server;
}
