import type { ModelRequest, Reply, ToolCall } from "../../src/testing/index.ts";
import { Laps } from "./stage.ts";

const MESSAGES = 10;

/** Ada and bob pass a ball, and each is idle when it comes. */
export class Rally {
  readonly #laps = new Laps(MESSAGES);
  readonly #bobHasStarted = Promise.withResolvers<void>();
  readonly #send: (to: string, text: string) => ToolCall;
  /** A tool's result may echo the ball to its sender. */
  #receiver = "ada";

  constructor(send: (to: string, text: string) => ToolCall) {
    this.#send = send;
  }

  get times(): Promise<number[]> {
    return this.#laps.done;
  }

  async reply(who: string | undefined, { replies, news, at }: ModelRequest): Promise<Reply | string> {
    const ball = (): string => `Ball ${this.#laps.times.length}.`;
    if (who === "bob") this.#bobHasStarted.resolve();
    if (who !== this.#receiver || !(news.includes(ball()) || (who === "ada" && replies === 0))) return "Waiting.";
    this.#laps.stop(at);
    this.#receiver = who === "ada" ? "bob" : "ada";
    await this.#bobHasStarted.promise;
    await this.#laps.start();
    return { calls: [this.#send(this.#receiver, ball())] };
  }
}
