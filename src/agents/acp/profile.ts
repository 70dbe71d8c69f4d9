import type { SessionUpdate } from "@agentclientprotocol/sdk";
import type { Confinement } from "../../workspace/sandbox.ts";
import type { Activity, Seat } from "../driver.ts";

/** The name of the MCP server that holds the team tools. */
export const TEAM_SERVER = "team";

/** How one vendor's agent departs from the plain protocol. */
export interface Profile {
  prepare(seat: Seat, signal: AbortSignal): Promise<Setup>;
  /** Whether the name or title of a tool call is that of this team tool. */
  isTeamTool(title: string, tool: string): boolean;
  /** How a message joins a running turn: by `_session/steering`, or as a second prompt. Absent: it cannot. */
  steers?: "request" | "prompt";
  /** A prompt is taken out of the conversation if its first model call fails, or any is interrupted. */
  forgetsFailures?: boolean;
  /** What spending is read from: each call's `usage_update`, or `Setup.watch`. Absent: the protocol's totals. */
  usage?: "calls" | "watch";
  /** For an agent that reports no dollars: the provider whose list prices estimate them, so that a budget holds. */
  pricedAs?: string;
  /** A conversation goes on working in the folder where it began, so it is not resumed elsewhere. */
  staysInFolder?: boolean;
  /** The agent reports no compaction, so a context that shrinks is taken for one. */
  compactsSilently?: boolean;
  /** Finds in an update what the protocol has no word for. */
  read?(update: SessionUpdate): Sign | undefined;
}

/** How to start the agent for one seat. */
export interface Setup {
  command: string;
  args: string[];
  /** Added to the seat's. */
  env: Record<string, string>;
  /** Added to the seat's. */
  confinement?: Partial<Confinement>;
  /** What the agent's settings already carry, so that it is not sent again through the protocol. */
  configured: ("instructions" | "team tools" | "model")[];
  /** Follows a side channel of the started agent. It resolves once it is listening. */
  watch?(emit: (sign: Sign) => void, signal: AbortSignal): Promise<void>;
}

export type Sign =
  /** The agent is waiting to try the model again. */
  | { kind: "limited"; error: string; retryInMs?: number }
  /** The turn has failed although it will end normally. The text that follows is the error. */
  | { kind: "failed" }
  | { kind: "compacted" }
  | Extract<Activity, { kind: "usage" }>;
