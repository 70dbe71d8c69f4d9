import type { JsonSchema, Player } from "../core/plan.ts";
import type { Usage } from "../core/spend.ts";
import type { Confinement, Sandbox } from "../workspace/sandbox.ts";

/** One kind of agent. Its module is loaded only when a member uses it. */
export interface Driver {
  /** Resolves once the agent has answered its handshake, and rejects with the agent's own error. */
  start(seat: Seat, signal: AbortSignal): Promise<Session>;
  /** Loads ahead of time what `start` would load for this player. It starts nothing. */
  preload?(player: Player, userEnv: Seat["userEnv"]): Promise<void>;
}

/** Everything that an agent needs to play one member in one conversation. */
export interface Seat {
  team: string;
  member: string;
  role: string;
  player: Player;
  /** The role and the team's standing rules: the same for every turn, so that prompt caches hit. */
  instructions: string;
  /** The agent's own tools, by Claude Code's names. Absent: all. */
  tools?: string[];
  disallowedTools?: string[];
  teamTools: TeamTool[];
  /** The same team tools over HTTP, for agents in other processes: MCP at `<url>/mcp`, with a bearer token. */
  endpoint: { url: string; token: string };
  cwd: string;
  /** A writable folder that outlives the process. A conversation kept here is resumed. */
  stateDir: string;
  /** The user's environment without secrets, plus the workspace's. A driver adds what its agent needs to log in. */
  env: Record<string, string>;
  /** The user's whole environment, to take those variables from. */
  userEnv: Record<string, string | undefined>;
  /** How long an interrupted turn may take to end. */
  graceMs?: number;
  sandbox: Sandbox;
  /** Covers the workspace, its temporary folder and `stateDir`. A driver adds its agent's login. */
  confinement: Confinement;
}

export interface TeamTool {
  name: string;
  description: string;
  input: JsonSchema;
  /** Never rejects. */
  call(input: unknown): Promise<ToolResult>;
}

export interface ToolResult {
  /** It includes any waiting messages. */
  text: string;
  refused: boolean;
  /** The member has nothing left to do in this turn, so another model call would be wasted. */
  endsTurn?: boolean;
}

export interface Session {
  /** Runs until the model stops. One at a time. */
  turn(turn: Turn): Promise<TurnEnd>;
  /** Lets writes finish, then ends the agent and all that it started. True if it had to be forced. */
  close(graceMs: number): Promise<boolean>;
}

export interface Turn {
  task?: string;
  /** The whole assignment. Send it before `news` if the conversation is new or `rebrief` is set. */
  brief: string;
  /** The assignment has changed since the conversation's last turn. */
  rebrief: boolean;
  /** Feedback and messages since the last turn. May be empty. */
  news: string;
  /** The brief as of now. Send it when the agent has compacted its context. */
  currentBrief(): Promise<string>;
  mailbox: Mailbox;
  /** Asked before the agent uses a tool of its own. It may wait for the user. */
  permit(request: ToolRequest): Promise<{ allowed: true } | { allowed: false; reason: string }>;
  /** Everything that the agent does, as it happens. Any activity shows that the member is alive. */
  observe(activity: Activity): void;
  /** Interrupts the turn. The session stays usable. */
  signal: AbortSignal;
}

export interface Mailbox {
  /** Removes the waiting messages. Call it at tool boundaries: what is taken must reach the model in this turn. */
  take(): Promise<string | undefined>;
  /** For agents that accept a message at any time. */
  onArrival(listener: () => void): void;
}

export interface ToolRequest {
  /** By Claude Code's name, where the tool has an equivalent. */
  tool: string;
  /** The absolute paths that it would write. */
  writes?: string[];
  command?: string;
}

export type Activity =
  | { kind: "text"; text: string }
  | { kind: "thinking" }
  | { kind: "tool-started"; id: string; tool: string; detail: string }
  | { kind: "tool-ended"; id: string; failed: boolean; output: string }
  /** Since the last usage activity. What the agent does not report is left out, never zero. */
  | ({ kind: "usage" } & Usage);

export type TurnEnd =
  | { kind: "ended" }
  | { kind: "interrupted" }
  /** The session is unusable, and the caller closes it. */
  | { kind: "crashed"; error: string }
  /** `retryInMs` is the provider's stated wait, if it gave one. */
  | { kind: "rate-limited"; error: string; retryInMs?: number };

/** What a turn opens with. */
export function promptFor(turn: Turn, newConversation: boolean): string {
  const parts = newConversation || turn.rebrief ? [turn.brief, turn.news] : [turn.news];
  return parts.filter(Boolean).join("\n\n") || "Continue your task.";
}
