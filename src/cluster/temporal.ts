// Temporal's packages are an optional install, so they are imported here and only on demand.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { ActivityOptions, Client, Connection } from "@temporalio/client";
import type { ClientConnectConfig } from "@temporalio/envconfig";
import { refuse } from "../core/refusal.ts";
import type { Env } from "../env.ts";
import { type Activities, PACE, SILENCE_MS } from "./protocol.ts";

const PATIENCE_MS = 10_000;
const RETRY_MS = 250;
const ACTIVITY_QUEUE = 2;
/** gRPC's codes for a server that is away or busy: cancelled, unknown, too late, exhausted, internal, unavailable. */
const PASSING = [1, 2, 4, 8, 13, 14];
/** Writes about jobs at once. A thousand would crowd out the heartbeats, and every worker would seem dead. */
const LANES = 4;

export async function importOptional<Module>(load: () => Promise<Module>): Promise<Module> {
  return load().catch((error) => {
    if (error.code !== "ERR_MODULE_NOT_FOUND") throw error;
    const { peerDependencies } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));
    const names = Object.keys(peerDependencies).filter((name) => name.startsWith("@temporalio/"));
    return refuse(
      `A cluster needs Temporal's packages. Install them where Ropeteam is (without -g, if that is a project):\n  npm install -g ${names.join(" ")}`,
    );
  });
}

/** The namespace, TLS and API key come from Temporal's own variables and config file. */
export async function temporalSettings(address: string, env: Env): Promise<Required<ClientConnectConfig>> {
  if (!/^[\w.:[\]-]+$/.test(address) || !URL.canParse(`tcp://${address}`))
    refuse(`"${address}" is not a Temporal address. Give host:port, such as 127.0.0.1:7233.`);
  const { loadClientConnectConfig } = await importOptional(() => import("@temporalio/envconfig"));
  try {
    const { namespace, connectionOptions } = loadClientConnectConfig({
      overrideEnvVars: env as Record<string, string>,
    });
    return { namespace: namespace ?? "default", connectionOptions: { ...connectionOptions, address } };
  } catch (error) {
    return refuse(`Temporal's settings cannot be read: ${(error as Error).message}`);
  }
}

/** A Temporal server, as a conductor uses it. */
export class Temporal {
  readonly address: string;
  readonly #connection: Connection;
  readonly #client: Client;
  readonly #lanes: Promise<unknown>[] = Array.from({ length: LANES }, async () => {});

  private constructor(address: string, connection: Connection, client: Client) {
    this.address = address;
    this.#connection = connection;
    this.#client = client;
  }

  /** It connects when it is first used, and again whenever it must. */
  static async open(address: string, env: Env): Promise<Temporal> {
    const { namespace, connectionOptions } = await temporalSettings(address, env);
    const { Client, Connection } = await importOptional(() => import("@temporalio/client"));
    const connection = Connection.lazy({
      ...connectionOptions,
      // The SDK's own retries cannot be stopped, and would outlive the team.
      interceptors: [],
      channelArgs: { "grpc.initial_reconnect_backoff_ms": RETRY_MS, "grpc.max_reconnect_backoff_ms": 1000 },
    });
    return new Temporal(address, connection, new Client({ connection, namespace }));
  }

  /** Refuses a server that cannot run a cluster. One that is just starting is given a moment. */
  static async check(address: string, env: Env): Promise<void> {
    const temporal = await Temporal.open(address, env);
    const { namespace } = temporal.#client.options;
    const describe = (): ReturnType<Connection["workflowService"]["describeNamespace"]> =>
      temporal.#briefly(() => temporal.#connection.workflowService.describeNamespace({ namespace }));
    const { namespaceInfo } = await persist(describe, AbortSignal.timeout(PATIENCE_MS))
      .catch((error) =>
        refuse(
          `Temporal at ${address} cannot be used: ${error.details ?? error.message}\nCheck the address and the TEMPORAL_* settings, or start a server with \`temporal server start-dev\`.`,
        ),
      )
      .finally(() => temporal.close());
    if (!namespaceInfo?.capabilities?.standaloneActivities)
      refuse(
        `Temporal at ${address} has no standalone activities. Use server 1.31 or later, with activity.enableStandalone set for the namespace "${namespace}".`,
      );
  }

  /** Who has polled the queue in the last few minutes, alive or not. */
  async pollers(queue: string, signal: AbortSignal): Promise<string[]> {
    const { namespace } = this.#client.options;
    const request = { namespace, taskQueue: { name: queue }, taskQueueType: ACTIVITY_QUEUE };
    const { pollers } = await this.#connection.withAbortSignal(signal, () =>
      this.#briefly(() => this.#connection.workflowService.describeTaskQueue(request)),
    );
    return pollers.flatMap(({ identity }) => identity ?? []);
  }

  /** Runs an activity once, and outwaits a server that is away. An abort stops the waiting, not the activity. */
  async execute<Name extends keyof Activities>(
    name: Name,
    signed: Parameters<Activities[Name]>[0],
    options: Pick<ActivityOptions, "id" | "taskQueue" | "scheduleToStartTimeout">,
    signal: AbortSignal,
  ): Promise<Awaited<ReturnType<Activities[Name]>>> {
    const start = (): ReturnType<Client["activity"]["start"]> =>
      this.#client.activity.start(name, {
        ...options,
        args: [signed],
        // Retries and limits are the core's.
        retry: { maximumAttempts: 1 },
        startToCloseTimeout: "365 days",
        heartbeatTimeout: SILENCE_MS * PACE[name],
        idConflictPolicy: "USE_EXISTING",
      });
    const handle = await this.#inLane(name, () => persist(() => this.#briefly(start), signal));
    return persist(() => this.#connection.withAbortSignal(signal, () => handle.result()), signal) as never;
  }

  /** Takes an activity out of its queue, or tells its worker at the next heartbeat. Failing to is harmless. */
  async cancel(name: keyof Activities, id: string): Promise<void> {
    const cancel = (): Promise<void> => this.#client.activity.getHandle(id).cancel("No longer wanted");
    await this.#inLane(name, () => this.#briefly(cancel)).catch(() => {});
  }

  close(): Promise<void> {
    return this.#connection.close();
  }

  /** Shifts never wait behind jobs. */
  #inLane<Result>(name: keyof Activities, call: () => Promise<Result>): Promise<Result> {
    if (name === "shift") return call();
    const result = Promise.resolve(this.#lanes.shift()).then(call);
    this.#lanes.push(result.catch(() => {}));
    return result;
  }

  #briefly<Result>(call: () => Promise<Result>): Promise<Result> {
    return this.#connection.withDeadline(Date.now() + SILENCE_MS, call);
  }
}

async function persist<Result>(call: () => Promise<Result>, signal: AbortSignal): Promise<Result> {
  signal.throwIfAborted();
  for (;;) {
    try {
      return await call();
    } catch (error) {
      const { code, cause } = error as { code?: number; cause?: { code?: number } };
      if (!PASSING.includes(code ?? cause?.code ?? 0)) throw error;
      await sleep(RETRY_MS, undefined, { signal }).catch(() => Promise.reject(error));
    }
  }
}
