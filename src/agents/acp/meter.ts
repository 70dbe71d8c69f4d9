import type { UsageUpdate } from "@agentclientprotocol/sdk";
import type { Profile } from "./profile.ts";

/** Turns what an agent says of its context and totals into what it has spent since it last said so. */
export class Meter {
  readonly #source: Profile["usage"];
  #context = 0;
  /** Of the running prompt, already reported. */
  #tokens = 0;
  #usd: number;

  /** `usd` is the total that a resumed conversation had reached. */
  constructor(source: Profile["usage"], usd = 0) {
    this.#source = source;
    this.#usd = usd;
  }

  shrank({ used }: UsageUpdate): boolean {
    return used < this.#context * 0.75;
  }

  update({ used, cost }: UsageUpdate): { tokens?: number; usd?: number } {
    // A repeat is no new call. If it was one, the prompt's total makes up for it.
    const tokens = this.#source === "calls" && used !== this.#context ? used : 0;
    this.#context = used;
    this.#tokens += tokens;
    if (this.#source || cost?.currency !== "USD") return { tokens: tokens || undefined };
    // Some agents count from zero again in a new process.
    const usd = cost.amount >= this.#usd ? cost.amount - this.#usd : cost.amount;
    this.#usd = cost.amount;
    return { usd: usd || undefined };
  }

  /** What a prompt's total adds to its calls. */
  settle(total = 0): { tokens?: number } {
    const tokens = total - this.#tokens;
    this.#tokens = 0;
    return tokens > 0 && this.#source !== "watch" ? { tokens } : {};
  }
}
