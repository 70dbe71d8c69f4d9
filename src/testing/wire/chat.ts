import { type Content, type Message, serverEvent, textOf, type Wire } from "./wire.ts";

interface Body {
  model: string;
  stream?: boolean;
  messages: { role: Message["role"] | "system" | "developer"; content: Content }[];
  tools?: { function: { name: string; parameters?: Record<string, unknown> } }[];
}

/** OpenAI chat completions, which most local servers speak too. */
export const chat: Wire<Body> = {
  name: "chat",
  serves: (path) => path.endsWith("/chat/completions"),

  read(body) {
    const system: string[] = [];
    const messages: Message[] = [];
    for (const { role, content } of body.messages) {
      if (role === "system" || role === "developer") system.push(textOf(content));
      else messages.push({ role, text: textOf(content) });
    }
    const tools = (body.tools ?? []).map((tool) => ({
      name: tool.function.name,
      input: tool.function.parameters ?? {},
    }));
    return { model: body.model, streamed: body.stream === true, system: system.join("\n"), messages, tools };
  },

  write({ id, text, calls, usage: { input, output } }, { model, streamed }) {
    const toolCalls = calls.map((call, index) => ({
      index,
      id: call.id,
      type: "function",
      function: { name: call.name, arguments: JSON.stringify(call.input) },
    }));
    const message = { role: "assistant", content: text || null, tool_calls: calls.length ? toolCalls : undefined };
    const finish = { index: 0, finish_reason: calls.length ? "tool_calls" : "stop" };
    const usage = { prompt_tokens: input, completion_tokens: output, total_tokens: input + output };
    const head = { id: `chatcmpl-${id}`, created: Math.floor(Date.now() / 1000), model };
    if (!streamed) {
      return [JSON.stringify({ ...head, object: "chat.completion", choices: [{ ...finish, message }], usage })];
    }
    const events = [
      { choices: [{ index: 0, delta: message, finish_reason: null }] },
      { choices: [{ ...finish, delta: {} }], usage },
    ].map((chunk) => serverEvent({ ...head, object: "chat.completion.chunk", ...chunk }));
    return [...events, "data: [DONE]\n\n"];
  },

  error: (status, message) => ({
    error: { message, type: status < 500 ? "invalid_request_error" : "server_error", param: null, code: null },
  }),
};
