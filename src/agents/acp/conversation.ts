import { lstatSync, readFileSync } from "node:fs";
import path from "node:path";
import { type InitializeResponse, PROTOCOL_VERSION, type SessionConfigOption } from "@agentclientprotocol/sdk";
import type { Seat } from "../driver.ts";
import type { Connection } from "./connection.ts";
import { writeState } from "./home.ts";
import { chooseOptions } from "./options.ts";
import { type Profile, type Setup, TEAM_SERVER } from "./profile.ts";

const FILE = "conversation.json";

/** What is kept in `stateDir`, from the model's first answer on. */
export interface Conversation {
  sessionId: string;
  /** Where the model believes that its workspace is. Absent until the model has been briefed. */
  cwd?: string;
  /** The total cost that the agent last reported. */
  usd?: number;
}

interface Opened {
  configOptions?: SessionConfigOption[] | null;
}

/** Shakes hands, then resumes the seat's conversation or, failing that, begins one. */
export async function openConversation(
  agent: Connection,
  seat: Seat,
  profile: Profile,
  { configured }: Setup,
): Promise<{ conversation: Conversation; model?: string }> {
  const { agentCapabilities: can = {} } = await agent.request<InitializeResponse>("initialize", {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: { session: { compaction: {} } },
  });
  if (!can.mcpCapabilities?.http) throw new Error("It does not support MCP over HTTP, which the team tools need.");
  const headers = [{ name: "Authorization", value: `Bearer ${seat.endpoint.token}` }];
  const server = { type: "http", name: TEAM_SERVER, url: `${seat.endpoint.url}/mcp`, headers };
  const place = { cwd: seat.cwd, mcpServers: configured.includes("team tools") ? [] : [server] };

  async function resume(): Promise<[Conversation, Opened] | undefined> {
    const saved = savedConversation(seat);
    const method = can.sessionCapabilities?.resume ? "session/resume" : can.loadSession && "session/load";
    if (!saved || !method || (profile.staysInFolder && saved.cwd !== seat.cwd)) return undefined;
    return [saved, (await agent.request<Opened | null>(method, { ...place, sessionId: saved.sessionId })) ?? {}];
  }

  async function begin(): Promise<[Conversation, Opened]> {
    const opened = await agent.request<Opened & Conversation>("session/new", place);
    const { sessionId } = opened;
    // Otherwise the agent pays a model to make up a title.
    if (can.sessionCapabilities?.title) await agent.request("session/set_title", { sessionId, title: seat.member });
    return [{ sessionId }, opened];
  }

  const [conversation, opened] = (await resume().catch(() => undefined)) ?? (await begin());
  const offered = configured.includes("model") ? undefined : (opened.configOptions ?? []);
  return { conversation, model: offered && (await chooseOptions(agent, conversation.sessionId, seat.player, offered)) };
}

export function saveConversation(seat: Seat, conversation: Conversation): void {
  writeState(seat, FILE, JSON.stringify(conversation));
}

function savedConversation({ stateDir }: Seat): Conversation | undefined {
  const file = path.join(stateDir, FILE);
  const isSaved = lstatSync(file, { throwIfNoEntry: false })?.isFile();
  return isSaved ? (JSON.parse(readFileSync(file, "utf8")) as Conversation) : undefined;
}
