import { appendFileSync, existsSync, readFileSync, renameSync, truncateSync, writeFileSync } from "node:fs";
import type { Message, UserMessage } from "@earendil-works/pi-ai";

/** A conversation, kept in a file with one message a line. */
export class Transcript {
  messages: Message[] = [];
  readonly #file: string;

  constructor(file: string) {
    this.#file = file;
    if (!existsSync(file)) return;
    const bytes = readFileSync(file);
    // A crash can leave half a line.
    const whole = bytes.lastIndexOf("\n") + 1;
    truncateSync(file, whole);
    const lines = bytes.toString("utf8", 0, whole).split("\n").slice(0, -1);
    this.messages = lines.map((line) => JSON.parse(line));
  }

  add(message: Message): void {
    appendFileSync(this.#file, `${JSON.stringify(message)}\n`);
    this.messages.push(message);
  }

  restart(message: Message): void {
    writeFileSync(`${this.#file}.new`, `${JSON.stringify(message)}\n`);
    renameSync(`${this.#file}.new`, this.#file);
    this.messages = [message];
  }
}

export function userMessage(content: string): UserMessage {
  return { role: "user", content, timestamp: Date.now() };
}
