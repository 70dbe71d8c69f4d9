import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import type { ToolCall } from "./calls.ts";
import { describeRequest, type ModelRequest } from "./request.ts";
import { anthropic } from "./wire/anthropic.ts";
import { chat } from "./wire/chat.ts";
import { gemini } from "./wire/gemini.ts";
import { responses } from "./wire/responses.ts";
import type { Answer, Conversation, Wire } from "./wire/wire.ts";

const WIRES: Wire[] = [anthropic, chat, gemini, responses];

/** Plays the model. A string is a reply with only text. */
export type Script = (request: ModelRequest) => Reply | string | Promise<Reply | string>;

/** A reply without calls ends the agent's turn. */
export interface Reply {
  text?: string;
  calls?: ToolCall[];
  /** Tokens. Default: one for every four bytes. */
  usage?: { input: number; output: number };
  fault?: Fault;
}

/** An HTTP error, or the first half of the reply and then a dropped connection. `retryAfter` is in seconds. */
export type Fault =
  { status: number; message?: string; retryAfter?: number; headers?: Record<string, string> } | "half-stream";

export interface ScriptedModel {
  /** `http://127.0.0.1:<port>`. Any path prefix, such as `/v1`, may follow. */
  url: string;
  /** What the script was asked, in order. */
  requests: ModelRequest[];
  /** Calls that offer no tools, such as for a title or a summary. The script never sees them. */
  sideRequests: ModelRequest[];
  /** Rejects with the script's first error, if it threw. */
  close(): Promise<void>;
}

/** Serves a script as a model provider, on loopback. */
export async function startScriptedModel(script: Script): Promise<ScriptedModel> {
  const requests: ModelRequest[] = [];
  const sideRequests: ModelRequest[] = [];
  const errors: unknown[] = [];

  async function serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const at = performance.now();
    const path = incoming.url?.split("?")[0] ?? "";
    const wire = WIRES.find((candidate) => incoming.method === "POST" && candidate.serves(path));
    if (!wire) return sendJson(response, 404, { error: { message: `The scripted model does not serve ${path}.` } });
    const body = await buffer(incoming);
    try {
      const raw = body.toString();
      const conversation = wire.read(JSON.parse(raw) as never, path);
      const arrival = { wire: wire.name, raw, bytes: body.length, headers: incoming.headers, at };
      const request = describeRequest(conversation, arrival);
      const side = request.tools.length === 0;
      (side ? sideRequests : requests).push(request);
      const reply = side ? "Scripted side reply" : await script(request);
      send(response, wire, conversation, typeof reply === "string" ? { text: reply } : reply, body.length);
    } catch (error) {
      errors.push(error);
      // Agents do not retry a 400, so a broken script fails at once.
      sendJson(response, 400, wire.error(400, `The script failed: ${error}`));
    }
  }

  const server = createServer((incoming, response) => serve(incoming, response).catch(() => response.destroy()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    sideRequests,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
      if (errors.length) throw errors[0];
    },
  };
}

function send(response: ServerResponse, wire: Wire, conversation: Conversation, reply: Reply, bytes: number): void {
  const { fault } = reply;
  if (typeof fault === "object") {
    const wait = fault.retryAfter === undefined ? undefined : { "retry-after": String(fault.retryAfter) };
    const body = wire.error(fault.status, fault.message ?? `Scripted fault ${fault.status}`);
    sendJson(response, fault.status, body, { ...wait, ...fault.headers });
    return;
  }
  const whole = wire.write(answerFrom(reply, conversation, bytes), conversation).join("");
  response.writeHead(200, { "content-type": conversation.streamed ? "text/event-stream" : "application/json" });
  if (fault) response.write(whole.slice(0, whole.length / 2), () => response.destroy());
  else response.end(whole);
}

function answerFrom({ text = "", calls = [], usage }: Reply, { tools }: Conversation, bytes: number): Answer {
  const id = randomUUID().replaceAll("-", "").slice(0, 20);
  const named = calls.map((call, index) => ({ ...call(tools), id: `call_${id}_${index}` }));
  const output = Math.ceil(Buffer.byteLength(text + JSON.stringify(named)) / 4);
  return { id, text, calls: named, usage: usage ?? { input: Math.ceil(bytes / 4), output } };
}

function sendJson(response: ServerResponse, status: number, body: unknown, headers?: Record<string, string>): void {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}
