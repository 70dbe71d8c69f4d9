import type { TeamTool } from "../driver.ts";
import type { McpMessage } from "./protocol.ts";

export const SERVER = "team";
export const TEAM_PREFIX = `mcp__${SERVER}__`;

/** Without these, Claude Code hides a tool behind a search, and swaps a long result for the name of a file. */
const META = { "anthropic/alwaysLoad": true, "anthropic/maxResultSizeChars": 500_000 };

/** Serves MCP over Claude Code's own pipes, so that it needs no token and no connection. */
export async function answerMcp(
  tools: TeamTool[],
  { id = 0, method, params }: McpMessage,
  endTurn: () => void,
): Promise<unknown> {
  const reply = (result: unknown): unknown => ({ mcp_response: { jsonrpc: "2.0", id, result } });
  if (method === "initialize") {
    const serverInfo = { name: SERVER, version: "1" };
    return reply({ protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo });
  }
  if (method === "tools/list") {
    const list = tools.map(({ name, description, input }) => ({ name, description, inputSchema: input, _meta: META }));
    return reply({ tools: list });
  }
  const tool = method === "tools/call" && tools.find(({ name }) => name === params?.name);
  if (tool) {
    const { text, refused, endsTurn } = await tool.call(params?.arguments ?? {});
    if (endsTurn) endTurn();
    return reply({ content: [{ type: "text", text }], isError: refused });
  }
  if (method.startsWith("notifications/")) return reply({});
  return { mcp_response: { jsonrpc: "2.0", id, error: { code: -32601, message: "Method not found" } } };
}
