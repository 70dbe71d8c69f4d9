import { once } from "node:events";
import os from "node:os";
import path from "node:path";
import type { WorkerOptions as TemporalOptions } from "@temporalio/worker";
import { AGENTS, agentProblem } from "../agents/installed.ts";
import type { Player } from "../core/plan.ts";
import { refuse } from "../core/refusal.ts";
import type { Env } from "../env.ts";
import { stateHome } from "../team/folders.ts";
import { entryAt } from "../workspace/disk.ts";
import { contains } from "../workspace/private-paths.ts";
import { takeBerth } from "./berth.ts";
import { dial } from "./connection.ts";
import { ClusterKey } from "./key.ts";
import { type Activities, HEARTBEAT_MS, PACE, queueOf } from "./protocol.ts";
import { Shift, type Station } from "./shift.ts";
import { importOptional, Temporal, temporalSettings } from "./temporal.ts";

const DEFAULT_SLOTS = 4;
/** Shifts, snapshots and checks. Checks then wait for the machine, as they do without a cluster. */
const OTHER_WORK = 1000;
/** These run whatever command the team names. */
const COMMANDS = ["exec", "acp"];

export interface WorkerOptions {
  temporal: string;
  cwd: string;
  env: Env;
  name?: string;
  /** Turns at once. */
  slots?: number;
  /** Default: all that this machine has. */
  agents?: string[];
  /** Where the `copy` files are. Default: `cwd`, unless that holds the home folder. */
  copyFrom?: string;
  /** Takes no more jobs, and returns when the running ones have ended. */
  drain: AbortSignal;
  /** Also interrupts the running ones. Their work is saved, and goes on elsewhere. */
  stop: AbortSignal;
  log(line: string): void;
}

/** Serves every team of the cluster until it is drained. */
export async function runWorker(options: WorkerOptions): Promise<void> {
  const { env, slots = DEFAULT_SLOTS, agents, log } = options;
  const key = new ClusterKey(env);
  if (!Number.isInteger(slots) || slots < 1) refuse(`--slots is ${slots}. Give a whole number, at least 1.`);
  for (const agent of agents ?? []) {
    const problem = COMMANDS.includes(agent) || agent === "builtin" ? undefined : agentProblem({ agent }, env);
    if (problem) refuse(problem);
  }
  const copyFrom = await copyFolder(options);
  const { Worker, NativeConnection, Runtime, DefaultLogger } = await importOptional(() => import("@temporalio/worker"));
  const { Context } = await importOptional(() => import("@temporalio/activity"));
  await Temporal.check(options.temporal, env);

  const berth = await takeBerth(stateHome(env));
  const name = options.name ?? `${os.hostname().split(".")[0]}-${berth.id.slice(0, 4)}`;
  const shifts = new Map<string, Shift>();
  const byTeam = new Map<string, Shift>();
  const station: Station = {
    env,
    dir: berth.dir,
    copyFrom,
    profileFor: ({ players }) => ({ name, slots, agents: usable(agents ?? [...AGENTS, ...COMMANDS], players, env) }),
    turns: () => shifts.values().reduce((sum, { turns }) => sum + turns, 0),
    async takeOver(team, shift) {
      const earlier = byTeam.get(team);
      byTeam.set(team, shift);
      void shift.ended.then(() => byTeam.get(team) === shift && byTeam.delete(team));
      earlier?.end();
      await earlier?.ended;
    },
    log,
  };
  async function beating<Result>(pace: number, act: (cancelled: AbortSignal) => Promise<Result>): Promise<Result> {
    const context = Context.current();
    const timer = setInterval(() => context.heartbeat(), HEARTBEAT_MS * pace);
    return act(context.cancellationSignal).finally(() => clearInterval(timer));
  }
  const leaving = AbortSignal.any([options.drain, options.stop]);
  const activities: Activities = {
    shift: (signed) =>
      beating(PACE.shift, async (cancelled) => {
        const ticket = key.verify(signed);
        if (ticket?.worker !== berth.id || leaving.aborted) return "refused";
        const connection = await dial(ticket, key).catch((error: Error) =>
          log(`Cannot reach a team at ${ticket.host}, port ${ticket.port}: ${error.message}`),
        );
        if (!connection) return "unreachable";
        const shift = new Shift(station, connection);
        shifts.set(ticket.shift, shift);
        cancelled.addEventListener("abort", connection.close);
        if (leaving.aborted) shift.end();
        await shift.ended.finally(() => shifts.delete(ticket.shift));
        return "ended";
      }),
    job: (signed) =>
      beating(PACE.job, async (cancelled) => {
        const ticket = key.verify(signed);
        if (!ticket) return "refused";
        await shifts.get(ticket.shift)?.run(ticket.job, cancelled);
        return "ended";
      }),
  };

  const logger = new DefaultLogger("ERROR", ({ message }) => log(`Temporal: ${message}`));
  Runtime.install({ logger, shutdownSignals: [], telemetryOptions: { logging: { filter: "ERROR", forward: {} } } });
  const { namespace, connectionOptions } = await temporalSettings(options.temporal, env);
  const connection = await NativeConnection.connect(connectionOptions);
  const common = { connection, namespace, identity: berth.id, activities, maxHeartbeatThrottleInterval: HEARTBEAT_MS };
  const queues: Pick<TemporalOptions, "taskQueue" | "maxConcurrentActivityTaskExecutions">[] = [
    { taskQueue: queueOf(berth.id, "turns"), maxConcurrentActivityTaskExecutions: slots },
    { taskQueue: queueOf(berth.id, "other"), maxConcurrentActivityTaskExecutions: OTHER_WORK },
    { taskQueue: key.roll },
  ];
  const pollers = await Promise.all(queues.map((queue) => Worker.create({ ...common, ...queue })));
  const polling = pollers.map((poller) => poller.run());
  log(`Worker ${name} is ready, with ${slots} ${slots === 1 ? "slot" : "slots"}.`);
  const endAll = (): void => shifts.forEach((shift) => void shift.end());
  options.stop.addEventListener("abort", endAll);
  try {
    await Promise.race([leaving.aborted || once(leaving, "abort"), ...polling]);
    await Promise.all(shifts.values().map((shift) => shift.drain()));
  } finally {
    endAll();
    await Promise.all(shifts.values().map(({ ended }) => ended));
    for (const poller of pollers) if (poller.getState() === "RUNNING") poller.shutdown();
    await Promise.allSettled(polling);
    await connection.close();
    berth.release();
  }
}

/** The agents that could start here. The built-in one needs the key for a model that the team uses. */
function usable(agents: string[], players: Player[], env: Env): string[] {
  return agents.filter((agent) => {
    const asked = players.filter((player) => player.agent === agent);
    return (
      COMMANDS.includes(agent) || (asked.length > 0 ? asked : [{ agent }]).some((each) => !agentProblem(each, env))
    );
  });
}

/** A repository names its `copy` files, so a worker that was started in the home folder must not hand that out. */
async function copyFolder({ copyFrom, cwd, env }: WorkerOptions): Promise<string | undefined> {
  if (copyFrom === undefined) return contains(cwd, env.HOME ?? os.homedir()) ? undefined : cwd;
  const folder = path.resolve(cwd, copyFrom);
  return (await entryAt(folder)) ? folder : refuse(`--copy-from names ${folder}, which does not exist.`);
}
