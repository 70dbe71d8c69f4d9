import { type Answer, type Content, type Message, serverEvent, textOf, type Wire } from "./wire.ts";

interface Body {
  model: string;
  stream?: boolean;
  system?: Content;
  messages: { role: string; content: string | { type: string; text?: string; content?: Content }[] }[];
  tools?: { name: string; input_schema?: Record<string, unknown> }[];
}

type Block = { type: "text"; text: string } | { type: "tool_use"; id: string; name: string; input: unknown };

const ERRORS: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  403: "permission_error",
  404: "not_found_error",
  429: "rate_limit_error",
  529: "overloaded_error",
};

/** Anthropic Messages. */
export const anthropic: Wire<Body> = {
  name: "anthropic",
  serves: (path) => path.endsWith("/messages"),

  read: (body) => ({
    model: body.model,
    streamed: body.stream === true,
    system: textOf(body.system),
    messages: body.messages.flatMap(({ role, content }): Message[] => {
      if (role === "assistant") return [{ role, text: textOf(content) }];
      if (typeof content === "string") return [{ role: "user", text: content }];
      return content.map((block) =>
        block.type === "tool_result"
          ? { role: "tool", text: textOf(block.content) }
          : { role: "user", text: block.text ?? "" },
      );
    }),
    tools: (body.tools ?? []).map((tool) => ({ name: tool.name, input: tool.input_schema ?? {} })),
  }),

  write(answer, { model, streamed }) {
    const content = blocksOf(answer);
    const stop = { stop_reason: answer.calls.length ? "tool_use" : "end_turn", stop_sequence: null };
    const usage = { input_tokens: answer.usage.input, output_tokens: answer.usage.output };
    const message = { id: `msg_${answer.id}`, type: "message", role: "assistant", model };
    if (!streamed) return [JSON.stringify({ ...message, content, ...stop, usage })];
    const opening = { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 0 } };
    return [
      { type: "message_start", message: opening },
      ...content.flatMap(eventsOf),
      { type: "message_delta", delta: stop, usage },
      { type: "message_stop" },
    ].map((event) => serverEvent(event, event.type));
  },

  error: (status, message) => ({ type: "error", error: { type: ERRORS[status] ?? "api_error", message } }),
};

function blocksOf({ text, calls }: Answer): Block[] {
  const uses = calls.map((call): Block => ({ type: "tool_use", ...call }));
  return text ? [{ type: "text", text }, ...uses] : uses;
}

function eventsOf(block: Block, index: number): { type: string; [field: string]: unknown }[] {
  const [empty, delta] =
    block.type === "text"
      ? [{ text: "" }, { type: "text_delta", text: block.text }]
      : [{ input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(block.input) }];
  return [
    { type: "content_block_start", index, content_block: { ...block, ...empty } },
    { type: "content_block_delta", index, delta },
    { type: "content_block_stop", index },
  ];
}
