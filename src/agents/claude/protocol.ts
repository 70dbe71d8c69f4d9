/** The parts of Claude Code's stream-json output that the driver reads. */
export type Output =
  | { type: "assistant"; message: { content: Block[] }; error?: string }
  | { type: "user"; message: { content: string | Block[] } }
  | { type: "stream_event"; event: StreamEvent }
  | { type: "rate_limit_event"; rate_limit_info: { status: string; resetsAt?: number } }
  | { type: "command_lifecycle"; command_uuid: string; state: string }
  | Retry
  | Result;

export type Block =
  | { type: "text"; text: string }
  | { type: "tool_use"; id: string; name: string; input: Record<string, unknown> }
  | { type: "tool_result"; tool_use_id: string; content?: string | { text?: string }[]; is_error?: boolean };

export type StreamEvent =
  | { type: "message_start"; message: { model: string; usage: Tokens } }
  | { type: "message_delta"; usage: Tokens }
  | { type: "message_stop" | "content_block_delta" };

export type Tokens = Partial<
  Record<"input_tokens" | "output_tokens" | "cache_read_input_tokens" | "cache_creation_input_tokens", number | null>
>;

export interface Retry {
  type: "system";
  subtype: "api_retry";
  attempt: number;
  retry_delay_ms: number;
  error_status: number | null;
  error: string;
  /** In seconds since 1970. */
  usage_limit?: { resets_at: number };
}

/** Ends a run of the model. */
export interface Result {
  type: "result";
  is_error: boolean;
  subtype: string;
  result?: string;
  errors?: string[];
  api_error_status?: number | null;
  /** Since the conversation began. */
  total_cost_usd: number;
  modelUsage: Record<string, { costBasis?: string }>;
}

/** What Claude Code asks of the program that runs it. */
export type Question =
  | { subtype: "hook_callback"; input: HookInput }
  | { subtype: "can_use_tool"; input: unknown }
  | { subtype: "mcp_message"; message: McpMessage };

export type HookInput =
  | { hook_event_name: "PreToolUse"; tool_name: string; tool_use_id: string; tool_input: Record<string, unknown> }
  | { hook_event_name: "PostToolBatch"; tool_calls: { tool_use_id: string }[] }
  | { hook_event_name: "SessionStart" };

export interface McpMessage {
  id?: string | number;
  method: string;
  params?: { name?: string; arguments?: unknown; protocolVersion?: string; _meta?: Record<string, string> };
}

/** The answer to `initialize`. */
export interface Greeting {
  account: Account;
  claude_code_version?: string;
}

export interface Account {
  tokenSource?: string;
  apiKeySource?: string;
  apiProvider?: string;
  subscriptionType?: string;
}
