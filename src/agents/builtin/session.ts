import { createHash } from "node:crypto";
import { mkdirSync } from "node:fs";
import path from "node:path";
import type { AssistantMessage } from "@earendil-works/pi-ai";
import { contentText } from "@earendil-works/pi-ai/utils/text";
import { promptFor, type Seat, type Session, type ToolResult, type Turn, type TurnEnd } from "../driver.ts";
import { withoutProviderKeys } from "../models.ts";
import { detailOf, finishingTime } from "../own-tools.ts";
import { systemPromptFor } from "../system-prompt.ts";
import { ask } from "./ask.ts";
import { canCompact, compact, isNearlyFull } from "./compaction.ts";
import type { Connection } from "./provider.ts";
import type { Place } from "./tool.ts";
import { toolboxFor } from "./toolbox.ts";
import { Transcript, userMessage } from "./transcript.ts";

export function openSession(seat: Seat, connection: Connection): Session {
  mkdirSync(seat.stateDir, { recursive: true });
  const transcript = new Transcript(path.join(seat.stateDir, "conversation.jsonl"));
  const place = placeOf(seat);
  const toolbox = toolboxFor(seat, place);
  const sessionId = createHash("sha256").update(seat.stateDir).digest("hex").slice(0, 32);
  const closing = new AbortController();
  const forcing = new AbortController();
  let systemPrompt: string | undefined;
  let current: Promise<TurnEnd> | undefined;

  async function converse(turn: Turn): Promise<TurnEnd> {
    const signal = AbortSignal.any([turn.signal, closing.signal]);
    // The workspace may have been filled after the session started.
    systemPrompt ??= systemPromptFor(seat, ["AGENTS.md", "CLAUDE.md"]);
    transcript.add(userMessage(promptFor(turn, transcript.messages.length === 0)));
    let overflowed = false;
    while (true) {
      if (canCompact(transcript.messages) && (overflowed || isNearlyFull(connection, transcript.messages))) {
        const outcome = await compact(connection, transcript, turn, signal);
        if (outcome.kind === "overflow") return { kind: "crashed", error: outcome.error };
        if (outcome.kind !== "replied") return outcome;
      }
      const question = { systemPrompt, messages: transcript.messages, tools: toolbox.declarations, sessionId };
      const outcome = await ask(connection, question, turn.observe, signal);
      overflowed = outcome.kind === "overflow";
      if (outcome.kind === "overflow") {
        if (canCompact(transcript.messages)) continue;
        return { kind: "crashed", error: outcome.error };
      }
      if (outcome.kind !== "replied") return outcome;
      const goesOn = await act(outcome.reply, turn, signal);
      if (signal.aborted) return { kind: "interrupted" };
      const mail = await turn.mailbox.take();
      if (mail) transcript.add(userMessage(mail));
      else if (!goesOn) return { kind: "ended" };
    }
  }

  /** Runs the reply's calls in order, since a later one often relies on an earlier one. False if the turn is over. */
  async function act(reply: AssistantMessage, turn: Turn, signal: AbortSignal): Promise<boolean> {
    transcript.add(reply);
    const said = contentText(reply.content);
    if (said) turn.observe({ kind: "text", text: said });
    const calls = reply.content.filter((part) => part.type === "toolCall");
    let goesOn = false;
    let failed = false;
    for (const call of calls) {
      const { id, name } = call;
      turn.observe({ kind: "tool-started", id, tool: name, detail: detailOf(call.arguments) });
      const { text, refused, endsTurn }: ToolResult =
        reply.stopReason === "length"
          ? { text: "Not run: your reply was cut off at its length limit. Do it in smaller steps.", refused: true }
          : await toolbox.use(call, turn, signal, AbortSignal.any([turn.signal, forcing.signal]));
      const result = { toolCallId: id, toolName: name, isError: refused, timestamp: Date.now() };
      transcript.add({ role: "toolResult", content: [{ type: "text", text }], ...result });
      turn.observe({ kind: "tool-ended", id, failed: refused, output: text });
      // A report made in the same breath as a call that failed was made blind.
      failed ||= refused;
      goesOn = failed || !endsTurn;
    }
    return goesOn;
  }

  return {
    turn(turn) {
      current = converse(turn).catch((error: Error) => ({ kind: "crashed", error: error.message }));
      return current;
    },
    async close(graceMs) {
      closing.abort();
      const deadline = performance.now() + graceMs;
      const timer = setTimeout(() => forcing.abort(), finishingTime(graceMs));
      await current;
      clearTimeout(timer);
      return forcing.signal.aborted && performance.now() > deadline;
    },
  };
}

/** This process writes the conversation, so the member must not be able to put a link in its place. */
function placeOf({ cwd, env, sandbox, confinement, stateDir }: Seat): Place {
  const writable = confinement.writable.filter((folder) => folder !== stateDir);
  const hidden = [...confinement.hidden, stateDir];
  return { cwd, sandbox, env: withoutProviderKeys(env), confinement: { ...confinement, writable, hidden } };
}
