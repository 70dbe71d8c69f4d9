import type { Conversation, Message } from "./wire/wire.ts";

/** A model call, the same whichever wire format carried it. */
export interface ModelRequest {
  wire: string;
  model: string;
  system: string;
  messages: Message[];
  /** As the agent names them. */
  tools: string[];
  /** The prompts, messages and tool results since the model's last reply. */
  news: string;
  /** How many replies of the model the conversation holds. */
  replies: number;
  member?: string;
  role?: string;
  team?: string;
  /** The id in the conversation's latest "# Task" heading. */
  task?: string;
  /** The body as it was sent, and its size. */
  raw: string;
  bytes: number;
  headers: Record<string, string | string[] | undefined>;
  /** When it arrived, by `performance.now()`. */
  at: number;
}

export function describeRequest(
  { model, system, messages, tools }: Conversation,
  arrival: Pick<ModelRequest, "wire" | "raw" | "bytes" | "headers" | "at">,
): ModelRequest {
  const prompts = messages.filter(({ role }) => role === "user").map(({ text }) => text);
  // Some agents put their instructions in a user message.
  const identity = /You are (\S+), the (.+?) of team (\S+)\.(?:\s|$)/.exec([system, ...prompts].join("\n"));
  const headings = [...prompts.join("\n").matchAll(/^# Task (\S+?):?(?:\s|$)/gm)];
  const news = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
  return {
    ...arrival,
    model,
    system,
    messages,
    tools: tools.map(({ name }) => name),
    news: news.map(({ text }) => text).join("\n"),
    replies: messages.filter(({ role }) => role === "assistant").length,
    member: identity?.[1],
    role: identity?.[2],
    team: identity?.[3],
    task: headings.at(-1)?.[1],
  };
}
