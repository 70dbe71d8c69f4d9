import { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import {
  client,
  ndJsonStream,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
  type SessionUpdate,
} from "@agentclientprotocol/sdk";
import { redactSecrets } from "../../workspace/environment.ts";
import type { Seat } from "../driver.ts";
import type { Failure } from "./failure.ts";
import type { Setup } from "./profile.ts";

const STDERR_KEPT = 2000;
const EXIT_WAIT_MS = 1000;

export interface Listener {
  update(update: SessionUpdate): void;
  permission(request: RequestPermissionRequest): Promise<RequestPermissionResponse>;
}

/** A running agent program. */
export interface Connection {
  /** Rejects with a `Failure` in the agent's own words. */
  request<Response>(method: string, params: object): Promise<Response>;
  notify(method: string, params: object): void;
  /** Without one, updates are dropped, as a replayed history should be, and nothing is permitted. */
  listener?: Listener;
  /** Aborts when the agent is gone. */
  closed: AbortSignal;
  stop(graceMs: number): Promise<boolean>;
}

export function connect(seat: Seat, { command, args, env, confinement: added }: Setup): Connection {
  const { writable, readable, hidden } = seat.confinement;
  const confinement = {
    writable: [...writable, ...(added?.writable ?? [])],
    readable: [...readable, ...(added?.readable ?? [])],
    hidden: [...hidden, ...(added?.hidden ?? [])],
  };
  const running = seat.sandbox.launch({ command, args, cwd: seat.cwd, env: { ...seat.env, ...env }, confinement });
  const { stdin, stdout, stderr } = running.child;
  let said = "";
  stderr.setEncoding("utf8").on("data", (text: string) => {
    said = (said + text).slice(-STDERR_KEPT);
  });

  const link = client({ name: "ropeteam" })
    .onNotification("session/update", ({ params }) => connection.listener?.update(params.update))
    .onRequest(
      "session/request_permission",
      ({ params }) => connection.listener?.permission(params) ?? { outcome: { outcome: "cancelled" } },
    )
    .connect(ndJsonStream(Writable.toWeb(stdin), Readable.toWeb(stdout) as ReadableStream<Uint8Array>));

  async function explain({ message, code, data }: Failure): Promise<Failure> {
    const redact = redactSecrets(seat.userEnv);
    if (typeof code === "number") {
      // "Internal error" says nothing without its data.
      const details = data && code === -32603 ? ` ${JSON.stringify(data)}` : "";
      return Object.assign(new Error(redact(message + details)), { code, data });
    }
    const exit = await Promise.race([running.exited, sleep(EXIT_WAIT_MS, undefined, { ref: false })]);
    const cause = exit ? `It exited with ${exit.signal ?? `code ${exit.code}`}.` : message;
    return new Error(redact(`${cause}\n${said}`.trim()));
  }

  const connection: Connection = {
    request: <Response>(method: string, params: object) =>
      link.agent
        .request<Response>(method, params)
        .catch(async (error: Failure) => Promise.reject(await explain(error))),
    notify: (method, params) => void link.agent.notify(method, params).catch(() => {}),
    closed: link.signal,
    stop: (graceMs) => running.stop(graceMs).finally(() => link.close()),
  };
  return connection;
}
