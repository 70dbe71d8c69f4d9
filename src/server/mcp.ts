import { createMcpHandler, Server, type Tool } from "@modelcontextprotocol/server";
import type { TeamTool } from "../agents/driver.ts";

/**
 * An MCP server for one connection, on any transport.
 * It is the low-level server, which checks no input: a tool's own refusal tells the model more than a schema error.
 */
function mcpServer(tools: TeamTool[]): Server {
  const server = new Server({ name: "ropeteam", version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler("tools/list", () => ({
    tools: tools.map(({ name, description, input }) => ({
      name,
      description,
      inputSchema: input as Tool["inputSchema"],
    })),
  }));
  server.setRequestHandler("tools/call", async ({ params }) => {
    const tool = tools.find(({ name }) => name === params.name);
    const { text, refused } = tool
      ? await tool.call(params.arguments ?? {})
      : { text: `You have no tool "${params.name}". Use: ${tools.map(({ name }) => name).join(", ")}.`, refused: true };
    return { content: [{ type: "text", text }], isError: refused };
  });
  return server;
}

/** Answers one request of stateless streamable HTTP. The caller has checked the bearer token. */
export function serveMcp(tools: TeamTool[], request: Request): Promise<Response> {
  return createMcpHandler(() => mcpServer(tools)).fetch(request);
}
