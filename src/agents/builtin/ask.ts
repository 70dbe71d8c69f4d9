import { setTimeout as sleep } from "node:timers/promises";
import type { AssistantMessage, Message, ProviderResponse, Tool } from "@earendil-works/pi-ai";
import { isContextOverflow } from "@earendil-works/pi-ai/utils/overflow";
import { isRetryableAssistantError } from "@earendil-works/pi-ai/utils/retry";
import { normalizeContext } from "@earendil-works/pi-ai/utils/transcript";
import type { Activity, TurnEnd } from "../driver.ts";
import type { Connection } from "./provider.ts";

export interface Question {
  systemPrompt: string;
  messages: Message[];
  tools?: Tool[];
  /** Lets the provider route a conversation's calls to one cache. */
  sessionId?: string;
}

export type Outcome = { kind: "replied"; reply: AssistantMessage } | { kind: "overflow"; error: string } | TurnEnd;

const RETRY_WAITS_MS = [250, 1000, 4000, 10_000, 20_000];

/** One model call, repeated after server errors and broken streams. Waiting out a rate limit is left to the team. */
export async function ask(
  { model, stream, apiKey, reasoning, priced }: Connection,
  { sessionId, ...question }: Question,
  observe: (activity: Activity) => void,
  signal: AbortSignal,
): Promise<Outcome> {
  const context = normalizeContext(question);
  for (let attempt = 0; !signal.aborted; attempt++) {
    let response: ProviderResponse | undefined;
    const onResponse = (received: ProviderResponse): void => {
      response = received;
    };
    const events = stream(model, context, { apiKey, reasoning, sessionId, signal, onResponse, maxRetries: 0 });
    for await (const { type } of events) if (type.endsWith("_delta")) observe({ kind: "thinking" });
    const reply = await events.result();
    const { totalTokens: tokens, cost } = reply.usage;
    if (tokens > 0) observe({ kind: "usage", tokens, model: model.id, ...(priced && { usd: cost.total }) });
    if (signal.aborted) break;
    if (reply.stopReason !== "error") return { kind: "replied", reply };

    const error = reply.errorMessage ?? "The model call failed.";
    const transient = isRetryableAssistantError(reply);
    if (response ? response.status === 429 : /\b429\b/.test(error)) {
      const retryInMs = statedWait(response, error);
      // An account without credit gets a 429 too, and no wait cures that.
      if (transient || retryInMs !== undefined) return { kind: "rate-limited", error, retryInMs };
    }
    if (isContextOverflow(reply)) return { kind: "overflow", error };
    const wait = RETRY_WAITS_MS[attempt];
    if (!transient || wait === undefined) return { kind: "crashed", error: `${model.provider}/${model.id}: ${error}` };
    observe({ kind: "thinking" });
    await sleep(wait, undefined, { signal }).catch(() => {});
  }
  return { kind: "interrupted" };
}

/** `retry-after` holds seconds or a date. Google states its wait in the body. */
function statedWait(response: ProviderResponse | undefined, error: string): number | undefined {
  const stated = response?.headers["retry-after"] ?? /retryDelay\W+([\d.]+)s/.exec(error)?.[1];
  if (!stated) return undefined;
  const wait = /^[\d.]+$/.test(stated) ? Number(stated) * 1000 : Date.parse(stated) - Date.now();
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}
