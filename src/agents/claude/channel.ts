import { createInterface } from "node:readline";
import type { Running } from "../../workspace/sandbox.ts";
import type { Output, Question } from "./protocol.ts";

export interface Listener {
  hear(output: Output): void;
  answer(question: Question): Promise<unknown>;
}

export interface Channel {
  /** Rejects with Claude Code's error, or with its last words if it exits first. */
  request<Response>(request: { subtype: string; [field: string]: unknown }): Promise<Response>;
  send(message: unknown): void;
  /** Resolves with its last words. */
  ended: Promise<string>;
}

type Line =
  | Output
  | { type: "control_request"; request_id: string; request: Question }
  | { type: "control_response"; response: { request_id: string; response?: unknown; error?: string } };

const LAST_WORDS = 2000;

/** Claude Code's stream-json interface: one JSON object a line, with requests in both directions. */
export function openChannel({ child, exited }: Running, listener: Listener): Channel {
  const waiting = new Map<string, PromiseWithResolvers<unknown>>();
  let requests = 0;
  let said = "";
  let death: Error | undefined;
  const note = (text: string): void => {
    said = (said + text).slice(-LAST_WORDS);
  };
  const send = (message: unknown): void => void child.stdin.write(`${JSON.stringify(message)}\n`);

  function receive(line: Line): void {
    if (line.type === "control_response") {
      const { request_id, response, error } = line.response;
      if (error === undefined) waiting.get(request_id)?.resolve(response);
      else waiting.get(request_id)?.reject(new Error(error));
      waiting.delete(request_id);
    } else if (line.type === "control_request") {
      const reply = (fields: object): void =>
        send({ type: "control_response", response: { request_id: line.request_id, ...fields } });
      listener.answer(line.request).then(
        (response) => reply({ subtype: "success", response }),
        (error: Error) => reply({ subtype: "error", error: error.message }),
      );
    } else {
      if (line.type === "result" && line.errors) note(line.errors.join("\n"));
      listener.hear(line);
    }
  }

  child.stderr.setEncoding("utf8").on("data", note);
  createInterface(child.stdout).on("line", (text) => {
    try {
      receive(JSON.parse(text));
    } catch {
      note(`${text}\n`);
    }
  });

  const ended = exited.then(({ code, signal }) => {
    death = new Error(`Claude Code exited (${signal ?? code}). ${said}`.trim());
    for (const { reject } of waiting.values()) reject(death);
    return death.message;
  });

  return {
    send,
    ended,
    request<Response>(request: unknown) {
      if (death) return Promise.reject(death);
      const id = String(++requests);
      const pending = Promise.withResolvers<unknown>();
      waiting.set(id, pending);
      send({ type: "control_request", request_id: id, request });
      return pending.promise as Promise<Response>;
    },
  };
}
