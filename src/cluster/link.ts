import type { Duplex } from "node:stream";

type Message = { call: string; args: unknown[]; id?: number } | { id: number; result?: unknown; error?: string };
type Methods<Side> = { [Name in keyof Side]: (...args: never[]) => unknown };

/** Calls in both directions over one stream, a line of JSON each. They arrive in the order in which they were made. */
export class Link<Theirs extends Methods<Theirs>> {
  /** Aborted once the stream has closed. No call is taken after that. */
  readonly closed: AbortSignal;
  readonly #stream: Duplex;
  readonly #asked = new Map<number, PromiseWithResolvers<unknown>>();
  #ours: object = {};
  #count = 0;

  constructor(stream: Duplex) {
    const closing = new AbortController();
    this.closed = closing.signal;
    this.#stream = stream;
    let unfinished = "";
    stream.setEncoding("utf8").on("data", (chunk: string) => {
      const lines = chunk.split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? "";
      for (const line of lines) if (!stream.destroyed) this.#receive(line).catch((error) => stream.destroy(error));
    });
    stream.on("error", () => {});
    stream.on("end", () => stream.destroy());
    stream.on("close", () => {
      closing.abort(new Error("The link between the conductor and the worker has closed."));
      for (const { reject } of this.#asked.values()) reject(this.closed.reason);
    });
  }

  /** Adds to the calls that the other side may make. */
  serve(ours: object): void {
    this.#ours = { ...this.#ours, ...ours };
  }

  async ask<Name extends keyof Theirs & string>(
    call: Name,
    ...args: Parameters<Theirs[Name]>
  ): Promise<Awaited<ReturnType<Theirs[Name]>>> {
    this.closed.throwIfAborted();
    const id = ++this.#count;
    const answer = Promise.withResolvers<unknown>();
    this.#asked.set(id, answer);
    this.#send({ call, args, id });
    return (await answer.promise.finally(() => this.#asked.delete(id))) as Awaited<ReturnType<Theirs[Name]>>;
  }

  /** For calls whose result and failure do not matter. */
  tell<Name extends keyof Theirs & string>(call: Name, ...args: Parameters<Theirs[Name]>): void {
    this.#send({ call, args });
  }

  #send(message: Message): void {
    if (this.#stream.writable) this.#stream.write(`${JSON.stringify(message)}\n`);
  }

  async #receive(line: string): Promise<void> {
    const message: Message = JSON.parse(line);
    if (!("call" in message)) {
      const answer = this.#asked.get(message.id);
      return message.error === undefined ? answer?.resolve(message.result) : answer?.reject(new Error(message.error));
    }
    const { call, args, id } = message;
    try {
      const result = await Reflect.get(this.#ours, call)(...args);
      if (id !== undefined) this.#send({ id, result });
    } catch (error) {
      if (id !== undefined) this.#send({ id, error: (error as Error).message });
    }
  }
}
