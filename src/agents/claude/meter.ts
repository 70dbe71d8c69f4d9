import type { Activity } from "../driver.ts";
import type { Channel } from "./channel.ts";
import type { Result, StreamEvent, Tokens } from "./protocol.ts";

const ROUNDING_ERROR = 1e-9;

type Observe = (activity: Activity) => void;

/** Reports each model call's usage as it ends, so that a budget holds within a long turn. */
export class Meter {
  readonly #channel: Channel;
  readonly #subscription: boolean;
  #usd = 0;
  #model: string | undefined;
  #tokens: Tokens = {};
  #reporting: Promise<void> = Promise.resolve();

  constructor(channel: Channel, subscription: boolean) {
    this.#channel = channel;
    this.#subscription = subscription;
  }

  /** A resumed conversation starts with its earlier cost, which has been reported already. */
  async skipEarlierCost(): Promise<void> {
    this.#usd = (await this.#costSoFar()) ?? 0;
  }

  follow(event: StreamEvent, observe: Observe): void {
    if (event.type === "message_start") {
      this.#model = event.message.model;
      this.#tokens = event.message.usage;
    } else if (event.type === "message_delta") {
      const count = (kind: keyof Tokens): number => event.usage[kind] || this.#tokens[kind] || 0;
      const cached = count("cache_read_input_tokens") + count("cache_creation_input_tokens");
      const usage = { tokens: count("input_tokens") + count("output_tokens") + cached, model: this.#model };
      this.#reporting = this.#costSoFar().then((total) => this.#report(usage, total, observe));
    }
  }

  /** Adds what streamed calls do not show: compaction, and the fraction that the running cost rounds away. */
  async settle({ total_cost_usd: total, modelUsage }: Result, observe: Observe): Promise<void> {
    await this.#reporting;
    const priced = Object.values(modelUsage).every(({ costBasis }) => costBasis !== "unknown");
    if (priced && total - this.#usd > ROUNDING_ERROR) this.#report({}, total, observe);
  }

  #report(usage: { tokens?: number; model?: string }, total: number | undefined, observe: Observe): void {
    const cost = total === undefined ? undefined : { usd: Math.max(0, total - this.#usd) };
    this.#usd += cost?.usd ?? 0;
    observe({ kind: "usage", ...usage, ...cost, ...(this.#subscription && { estimate: true }) });
  }

  /** Absent if Claude Code only guesses at a model's price. */
  async #costSoFar(): Promise<number | undefined> {
    const cost = this.#channel.request<{ text: string }>({ subtype: "get_session_cost" });
    const { text } = await cost.catch(() => ({ text: "" }));
    const dollars = /^\w+ cost:\s*\$([\d.]+)/.exec(text)?.[1];
    return dollars && !text.includes("unknown model") ? Number(dollars) : undefined;
  }
}
