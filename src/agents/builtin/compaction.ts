import type { Message } from "@earendil-works/pi-ai";
import { estimateContextTokens } from "@earendil-works/pi-ai/utils/estimate";
import { contentText } from "@earendil-works/pi-ai/utils/text";
import type { Turn } from "../driver.ts";
import { ask, type Outcome } from "./ask.ts";
import type { Connection } from "./provider.ts";
import { type Transcript, userMessage } from "./transcript.ts";

const SUMMARISE = `You are given the record of a coding agent's work. It is about to lose that record and go on from your notes.
Write those notes: what is done, which files changed, what was learned or ruled out, what others asked for, and what is left.
Keep exact names, paths, commands and errors. It gets its assignment again, so leave that out. Reply with the notes only.`;

/** Of each tool result, in the record that is summarised. */
const RESULT_CHARACTERS = 2000;

export function isNearlyFull({ model }: Connection, messages: Message[]): boolean {
  return estimateContextTokens(messages).tokens > model.contextWindow * 0.8;
}

/** Whether there is anything to summarise. */
export function canCompact(messages: Message[]): boolean {
  return messages.some(({ role }) => role === "assistant");
}

/** Starts the conversation again from the brief, a summary, and whatever the model has not read yet, kept whole. */
export async function compact(
  connection: Connection,
  transcript: Transcript,
  turn: Turn,
  signal: AbortSignal,
): Promise<Outcome> {
  const read = transcript.messages.findLastIndex(({ role }) => role === "assistant") + 1;
  const record = transcript.messages
    .slice(0, read)
    .map((message) => render(message).slice(0, message.role === "toolResult" ? RESULT_CHARACTERS : undefined))
    .join("\n\n");
  const summarise = (characters: number): Promise<Outcome> => {
    const question = { systemPrompt: SUMMARISE, messages: [userMessage(record.slice(-characters))] };
    return ask(connection, question, turn.observe, signal);
  };
  let outcome = await summarise(connection.model.contextWindow * 2);
  // A local model's window may be far smaller than assumed.
  if (outcome.kind === "overflow") outcome = await summarise(8000);
  if (outcome.kind !== "replied") return outcome;
  const notes = `Your conversation grew too long. Notes on your work so far:\n${contentText(outcome.reply.content)}`;
  const unread = transcript.messages.slice(read).map(render);
  transcript.restart(userMessage([await turn.currentBrief(), notes, ...unread].join("\n\n")));
  return outcome;
}

function render(message: Message): string {
  const text = contentText(message.content);
  if (message.role === "toolResult") return `Result of ${message.toolName}:\n${text}`;
  if (message.role !== "assistant") return text;
  const calls = message.content.filter((part) => part.type === "toolCall");
  return [`Agent: ${text}`, ...calls.map((call) => `Calls ${call.name} ${JSON.stringify(call.arguments)}`)].join("\n");
}
