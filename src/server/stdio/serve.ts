import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type ClientCapabilities,
  type Implementation,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  Server,
  type ServerContext,
  type Tool,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { refuse } from "../../core/refusal.ts";
import { printable } from "../../text/printable.ts";
import { Connection, type Settings } from "./connection.ts";
import { LEADING } from "./leading.ts";
import { STARTING } from "./starting.ts";
import { INSTRUCTIONS } from "./texts.ts";
import type { Call, Dialog } from "./tool.ts";
import { waitForTeam } from "./waiting.ts";
import { WATCHING } from "./watching.ts";

interface Envelope {
  [CLIENT_CAPABILITIES_META_KEY]?: ClientCapabilities;
  [CLIENT_INFO_META_KEY]?: Implementation;
}

const TOOLS = new Map(Object.entries({ ...STARTING, wait_for_team: waitForTeam, ...WATCHING, ...LEADING }));
/** The user may be away when a question comes. */
const DIALOG_MS = 24 * 3600 * 1000;

/** Serves the client on stdin and stdout until it hangs up. Its teams are processes of their own, and go on. */
export function serveLead(settings: Settings, version: string): void {
  serveStdio(() => {
    const connection = new Connection(settings);
    const server = new Server(
      { name: "ropeteam", version },
      { capabilities: { tools: {} }, instructions: INSTRUCTIONS, inputRequired: { roundTimeoutMs: DIALOG_MS } },
    );
    server.setRequestHandler("tools/list", () => ({
      tools: [...TOOLS].map(([name, { description, input, readOnly = false }]) => ({
        name,
        description,
        inputSchema: input as Tool["inputSchema"],
        annotations: { readOnlyHint: readOnly },
      })),
    }));
    server.setRequestHandler("tools/call", async ({ params }, context) => {
      try {
        const { run } =
          TOOLS.get(params.name) ?? refuse(`You have no tool "${params.name}". Use: ${[...TOOLS.keys()].join(", ")}.`);
        const result = await run(params.arguments ?? {}, callOf(connection, server, context));
        return typeof result === "string" ? said(result, false) : shown(result);
      } catch (error) {
        return said((error as Error).message, true);
      }
    });
    return server;
  });
}

/** A client says who it is with each request or, in the protocol's earlier revisions, once in its handshake. */
function callOf(connection: Connection, server: Server, { mcpReq: request }: ServerContext): Call {
  const { signal } = request;
  const envelope = request.envelope as Envelope | undefined;
  const { elicitation } = envelope?.[CLIENT_CAPABILITIES_META_KEY] ?? server.getClientCapabilities() ?? {};
  const progressToken = request._meta?.progressToken;
  let progress = 0;
  return {
    connection,
    signal,
    client: (envelope?.[CLIENT_INFO_META_KEY] ?? server.getClientVersion())?.name ?? "",
    hasDialogs: elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined),
    reply(id) {
      const response = inputResponse(request.inputResponses, id);
      if (response.kind !== "elicit") return undefined;
      return { accepted: response.action === "accept", text: String(response.content?.answer ?? "") };
    },
    progress(message) {
      if (progressToken === undefined) return;
      const params = { progressToken, progress: ++progress, message: printable(message) };
      // It fails only if the client has gone, which also aborts the call.
      request.notify({ method: "notifications/progress", params }).catch(() => {});
    },
  };
}

function said(text: string, isError: boolean): CallToolResult {
  return { content: [{ type: "text", text: printable(text) }], isError };
}

function shown({ id, message, typed }: Dialog): InputRequiredResult {
  const answer = { type: "string", title: "Your answer" } as const;
  const form = inputRequired.elicit({
    message: printable(message),
    requestedSchema: { type: "object", properties: typed ? { answer } : {}, required: typed ? ["answer"] : [] },
  });
  return inputRequired({ inputRequests: { [id]: form } });
}
