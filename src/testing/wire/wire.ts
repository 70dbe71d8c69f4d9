import type { JsonSchema } from "../../core/plan.ts";

/** One provider's request and response format. */
export interface Wire<Body = never> {
  name: string;
  /** Whether a POST to this path is a model call in this format. */
  serves(path: string): boolean;
  read(body: Body, path: string): Conversation;
  /** The response in pieces: server-sent events if the conversation is streamed, else one JSON text. */
  write(answer: Answer, conversation: Conversation): string[];
  /** The body of an error response. */
  error(status: number, message: string): unknown;
}

export interface Conversation {
  model: string;
  streamed: boolean;
  system: string;
  messages: Message[];
  tools: OfferedTool[];
}

/** One reply of the model is one `assistant` message. */
export interface Message {
  role: "user" | "assistant" | "tool";
  text: string;
}

export interface OfferedTool {
  name: string;
  input: JsonSchema;
}

/** A tool call under the name that the requesting agent knows. */
export interface NamedCall {
  name: string;
  input: unknown;
}

export interface Answer {
  id: string;
  text: string;
  calls: (NamedCall & { id: string })[];
  usage: { input: number; output: number };
}

/** Message content as most formats give it: a string, or parts of which some have text. */
export type Content = string | { text?: string }[] | null | undefined;

export function textOf(content: Content): string {
  if (typeof content === "string") return content;
  return (content ?? []).flatMap((part) => part.text ?? []).join("\n");
}

export function serverEvent(data: unknown, name?: string): string {
  return `${name ? `event: ${name}\n` : ""}data: ${JSON.stringify(data)}\n\n`;
}
