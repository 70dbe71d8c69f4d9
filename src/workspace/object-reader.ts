import type { Writable } from "node:stream";
import type { Start } from "./standby.ts";

export interface GitObject {
  id: string;
  type: string;
  data: Buffer;
}

interface Session {
  input: Writable;
  waiting: PromiseWithResolvers<GitObject | undefined>[];
  closed: Promise<void>;
}

const IDLE_MS = 500;

/** Reads objects through one `git cat-file`, which ends when nobody has asked for a while. */
export class ObjectReader {
  readonly #start: Start;
  readonly #dir: string;
  #session?: Session;
  #idle?: NodeJS.Timeout;

  /** `start` points git at the repository in `dir`. */
  constructor(start: Start, dir: string) {
    this.#start = start;
    this.#dir = dir;
  }

  /** `name` is anything that git takes for an object, such as a ref or `<commit>:<path>`. */
  async read(name: string): Promise<GitObject | undefined> {
    if (/[\n\r\0]/.test(name)) return undefined;
    clearTimeout(this.#idle);
    this.#session ??= this.#open();
    const { input, waiting } = this.#session;
    const answer = Promise.withResolvers<GitObject | undefined>();
    waiting.push(answer);
    input.write(`${name}\n`);
    return answer.promise;
  }

  async close(): Promise<void> {
    const session = this.#session;
    this.#session = undefined;
    clearTimeout(this.#idle);
    session?.input.end();
    await session?.closed;
  }

  #open(): Session {
    const { child, input } = this.#start("git", ["cat-file", "--batch"], "/");
    const waiting: Session["waiting"] = [];
    const parse = answers((object) => {
      waiting.shift()?.resolve(object);
      if (waiting.length === 0 && this.#session?.input === input)
        this.#idle = setTimeout(() => this.close(), IDLE_MS).unref();
    });
    child.stdout.on("data", parse);
    child.stderr.resume();
    input.on("error", () => {});
    const closed = new Promise<void>((resolve) => child.on("error", () => resolve()).on("close", resolve)).then(() => {
      if (this.#session?.input === input) this.#session = undefined;
      for (const { reject } of waiting) reject(new Error(`git could not read ${this.#dir}.`));
    });
    return { input, waiting, closed };
  }
}

/** Cuts the stream into answers: `<id> <type> <size>\n<data>\n`, or one line that says why not. */
function answers(give: (object: GitObject | undefined) => void): (chunk: Buffer) => void {
  let chunks: Buffer[] = [];
  let lacking = 0;
  return (chunk) => {
    chunks.push(chunk);
    lacking -= chunk.length;
    if (lacking > 0) return;
    let rest = Buffer.concat(chunks);
    for (let end = rest.indexOf("\n"); end >= 0; end = rest.indexOf("\n")) {
      const [, id, type, size] = /^([0-9a-f]+) (\w+) (\d+)$/.exec(rest.toString("latin1", 0, end)) ?? [];
      const next = size ? end + Number(size) + 2 : end + 1;
      lacking = next - rest.length;
      if (lacking > 0) break;
      give(id && type ? { id, type, data: rest.subarray(end + 1, next - 1) } : undefined);
      rest = rest.subarray(next);
    }
    chunks = [rest];
  };
}
