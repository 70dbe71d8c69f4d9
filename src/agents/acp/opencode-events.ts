import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { get, type IncomingMessage } from "node:http";
import { type AddressInfo, createServer } from "node:net";
import { createInterface } from "node:readline";
import { isRateLimit } from "./failure.ts";
import type { Setup, Sign } from "./profile.ts";

interface Event {
  type?: string;
  properties?: {
    status?: { type: string; message: string; next: number };
    part?: {
      type: string;
      cost: number;
      tokens: { input: number; output: number; reasoning: number; cache: { read: number; write: number } };
    };
  };
}

/**
 * Over the protocol OpenCode tells nothing of retries or compaction, and only the last call's tokens. Its own server
 * tells all three. The password also keeps other members from driving that server.
 */
export async function eventChannel(): Promise<{ port: number; password: string; watch: Setup["watch"] }> {
  const port = await freePort();
  const password = randomUUID();
  return {
    port,
    password,
    async watch(emit, signal) {
      const request = get(`http://127.0.0.1:${port}/global/event`, { auth: `opencode:${password}`, signal });
      const [response] = (await once(request, "response")) as [IncomingMessage];
      if (response.statusCode !== 200) throw new Error(`Its event stream answered ${response.statusCode}.`);
      // The stream breaks only when the agent ends, which the session reports.
      request.on("error", () => {});
      createInterface(response)
        .on("error", () => {})
        .on("line", (line) => {
          const sign = signIn(line);
          if (sign) emit(sign);
        });
    },
  };
}

function signIn(line: string): Sign | undefined {
  try {
    return signOf((JSON.parse(line.replace(/^data:/, "")) as { payload: Event }).payload);
  } catch {
    return undefined; // A blank line, or one cut short by the agent's death.
  }
}

function signOf({ type, properties: { status, part } = {} }: Event): Sign | undefined {
  if (type === "session.compacted") return { kind: "compacted" };
  if (type === "session.status" && status?.type === "retry" && isRateLimit(status.message)) {
    return { kind: "limited", error: status.message, retryInMs: status.next - Date.now() };
  }
  if (type !== "message.part.updated" || part?.type !== "step-finish") return undefined;
  const { input, output, reasoning, cache } = part.tokens;
  // It gives a cost of 0 for a model whose price it does not know.
  return { kind: "usage", tokens: input + output + reasoning + cache.read + cache.write, usd: part.cost || undefined };
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
