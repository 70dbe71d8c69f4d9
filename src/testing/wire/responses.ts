import type { JsonSchema } from "../../core/plan.ts";
import { chat } from "./chat.ts";
import { type Answer, type Content, type Message, type OfferedTool, serverEvent, textOf, type Wire } from "./wire.ts";

interface Tool {
  type: string;
  name?: string;
  description?: string;
  parameters?: JsonSchema;
  tools?: Tool[];
}

interface Item {
  type?: string;
  role?: "user" | "assistant" | "system" | "developer";
  content?: Content;
  output?: Content;
  tools?: Tool[];
}

interface Body {
  model: string;
  stream?: boolean;
  instructions?: string;
  input: Item[];
  tools?: Tool[];
  client_metadata?: Record<string, string>;
}

interface Offered extends OfferedTool {
  /** The output item that calls it, less its ids. */
  item(input: unknown): object;
}

/** OpenAI's Responses API. The tools inside Codex's code mode are offered, and called, as if they stood alone. */
export const responses: Wire<Body> = {
  name: "responses",
  serves: (path) => path.endsWith("/responses"),

  read(body) {
    const system = [body.instructions ?? ""];
    const messages: Message[] = [];
    for (const { type = "message", role, content, output } of body.input) {
      const text = textOf(content ?? output);
      const last = messages.at(-1);
      if (role === "system" || role === "developer") system.push(text);
      else if (role === "user") messages.push({ role, text });
      else if (type.endsWith("_output")) messages.push({ role: "tool", text });
      else if (last?.role === "assistant") last.text += text;
      else messages.push({ role: "assistant", text });
    }
    const tools = [...(body.tools ?? []), ...body.input.flatMap((item) => item.tools ?? [])];
    // Codex leaves its tools in a request for a summary, which is a side call all the same.
    const isSummary = Object.values(body.client_metadata ?? {})
      .join()
      .includes('"request_kind":"compaction"');
    return {
      model: body.model,
      streamed: body.stream === true,
      system: system.filter(Boolean).join("\n"),
      messages,
      tools: isSummary ? [] : tools.flatMap((tool) => offered(tool)),
    };
  },

  write(answer, { model, streamed, tools }) {
    const { input, output } = answer.usage;
    const items = itemsOf(answer, tools as Offered[]);
    const head = { id: `resp_${answer.id}`, object: "response", created_at: Math.floor(Date.now() / 1000), model };
    const usage = { input_tokens: input, output_tokens: output, total_tokens: input + output };
    const response = { ...head, status: "completed", output: items, usage };
    if (!streamed) return [JSON.stringify(response)];
    const events = items.flatMap((item, output_index) => {
      const isText = item.id.startsWith("msg_");
      const delta = { item_id: item.id, output_index, content_index: 0, delta: answer.text };
      return [
        { type: "response.output_item.added", output_index, item: isText ? { ...item, content: [] } : item },
        ...(isText ? [{ type: "response.output_text.delta", ...delta }] : []),
        { type: "response.output_item.done", output_index, item },
      ];
    });
    return [
      { type: "response.created", response: { ...head, status: "in_progress", output: [] } },
      ...events,
      { type: "response.completed", response },
    ].map((event) => serverEvent(event, event.type));
  },

  error: chat.error,
};

function itemsOf({ id, text, calls }: Answer, tools: Offered[]): { id: string }[] {
  const content = [{ type: "output_text", text, annotations: [] }];
  const message = { id: `msg_${id}`, type: "message", role: "assistant", status: "completed", content };
  const called = calls.map((call) => ({
    id: `fc_${call.id}`,
    call_id: call.id,
    status: "completed",
    ...(tools.find(({ name }) => name === call.name)?.item(call.input) ?? functionCall(call.name, call.input)),
  }));
  return text || calls.length === 0 ? [message, ...called] : called;
}

function offered({ type, name = type, description = "", parameters = {}, tools }: Tool, namespace?: string): Offered[] {
  if (tools) return tools.flatMap((tool) => offered(tool, name === "functions" ? undefined : name));
  const item = (input: unknown): object =>
    type === "custom" ? customCall(name, input) : { ...functionCall(name, input), namespace };
  const own = { name: namespace ? `${namespace}__${name}` : name, input: parameters, item };
  return type === "custom" && name === "exec" ? [own, ...inCodeMode(description)] : [own];
}

/** The `exec` tool's description declares each tool under a heading, with its input as a TypeScript type. */
function inCodeMode(description: string): Offered[] {
  return [...description.matchAll(/^### `(\w+)`(.*?)(?=^##|(?!.))/gms)].map(([, name = "", section = ""]) => ({
    name,
    input: { properties: Object.fromEntries([...section.matchAll(/(\w+)\??: /g)].map(([, field]) => [field, {}])) },
    item: (input) => customCall("exec", `text(await tools.${name}(${JSON.stringify(input)}));`),
  }));
}

function functionCall(name: string, input: unknown): object {
  return { type: "function_call", name, arguments: JSON.stringify(input) };
}

function customCall(name: string, input: unknown): object {
  return { type: "custom_tool_call", name, input };
}
