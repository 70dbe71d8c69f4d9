import { rmSync, writeFileSync } from "node:fs";
import { Seats } from "../agents/seats.ts";
import { realClock } from "../conductor/clock.ts";
import { Conductor, type RunJob } from "../conductor/conductor.ts";
import { Desk } from "../conductor/desk.ts";
import { Hints } from "../conductor/hints.ts";
import { Journal } from "../conductor/journal.ts";
import { runRepositoryJob } from "../conductor/repository-jobs.ts";
import { Watchdog } from "../conductor/watchdog.ts";
import type { Step } from "../core/events.ts";
import { refuse } from "../core/refusal.ts";
import type { State } from "../core/state.ts";
import { teamStatus } from "../core/status.ts";
import type { Env } from "../env.ts";
import { type Executor, type Host, maskOutcome } from "../executor/executor.ts";
import { localExecutor } from "../executor/local.ts";
import type { Machine } from "../executor/machine.ts";
import { openEndpoint } from "../server/endpoint.ts";
import { type TeamView, viewOf } from "../views/team.ts";
import { addressFile } from "./address.ts";
import { restoreBranches } from "./branches.ts";
import type { TeamFolder } from "./folders.ts";
import { lockTeam } from "./lock.ts";
import { openMachine, playersOf, preloadAgents } from "./machine.ts";
import { notifier } from "./notify.ts";
import { sightOf } from "./screenshots.ts";
import { secretMask } from "./secrets.ts";
import { Transcripts } from "./transcripts.ts";

export interface ConductOptions {
  env: Env;
  /** Stops the team. It can be resumed. */
  signal?: AbortSignal;
  /** Stay when the team can go no further without the user, instead of returning. */
  wait?: boolean;
  /** Called once the team can be reached by other processes. */
  onStart?(state: State): void;
  /** Hears each step once it is on disk. */
  onStep?(step: Step, state: State): void;
}

export interface Conducted extends TeamView {
  /** Members that did not stop when asked, and were forced. */
  stragglers: string[];
}

/** Runs the team in this process until it is complete, has failed, needs the user or is stopped. */
export async function conductTeam(folder: TeamFolder, options: ConductOptions): Promise<Conducted> {
  const unlock =
    lockTeam(folder) ??
    refuse("Another process is conducting this team. Watch it with `ropeteam attach`, or end it with `ropeteam stop`.");
  const cleanups: (() => unknown)[] = [unlock];
  try {
    return await conduct(folder, options, (cleanup) => cleanups.unshift(cleanup));
  } finally {
    for (const cleanup of cleanups)
      await Promise.resolve()
        .then(cleanup)
        .catch(() => {});
  }
}

async function conduct(
  folder: TeamFolder,
  options: ConductOptions,
  defer: (cleanup: () => unknown) => void,
): Promise<Conducted> {
  const { env } = options;
  // A killed conductor's port may be another program's by now.
  rmSync(addressFile(folder), { force: true });
  const journal = Journal.open(folder.journal);
  defer(() => journal.close());
  const state = journal.load();
  await restoreBranches(state, folder, env);
  if (state.rest === "complete") return { ...viewOf(state, false), stragglers: [] };

  const seats = new Seats();
  const machine = await openMachine(state.plan, folder, env, seats);
  defer(machine.close);
  const redact = await secretMask(state.plan, env);
  const conductor = new Conductor(state, (steps) => journal.append(steps), realClock);
  const watchdog = new Watchdog(conductor, redact);
  const transcripts = new Transcripts(folder, redact);
  defer(() => transcripts.close());
  const desk = new Desk(conductor, {
    redact,
    onSeen: (member, seen) => conductor.post({ type: "recordSight", member, sight: sightOf(folder, seen, redact) }),
    onActivity(member, activity) {
      transcripts.add(member, activity);
      if (activity.kind !== "prompt") watchdog.observe(member, activity);
    },
  });

  const { promise: over, resolve: end } = Promise.withResolvers<void>();
  const endpoint = await openEndpoint({ conductor, desk, seats, stop: end });
  defer(endpoint.close);
  const host: Host = Object.assign(desk, { url: endpoint.url });
  const local = localExecutor(machine, host);
  const { temporal } = state.plan;
  const executor = temporal
    ? await (await import("../cluster/executor.ts")).clusterExecutor(temporal, { conductor, desk, machine, local })
    : local;
  const notify = notifier(state, env);
  const endIfOver = (): void => {
    const status = teamStatus(state);
    if (status !== "running" && !(status === "waiting" && options.wait)) end();
  };
  const hints = new Hints(conductor, executor, desk.expected);
  conductor.subscribe((step) => {
    options.onStep?.(step, state);
    notify.onStep(step);
  });
  options.signal?.addEventListener("abort", () => end(), { once: true });
  if (options.signal?.aborted) end();

  let stragglers: string[];
  try {
    if (!temporal) preloadAgents(playersOf(state), machine);
    await conductor.start(jobRunner(state, machine, executor, redact));
    writeFileSync(addressFile(folder), JSON.stringify({ url: endpoint.url, token: endpoint.userToken }), {
      mode: 0o600,
    });
    options.onStart?.(state);
    conductor.subscribe(endIfOver);
    endIfOver();
    await Promise.race([over, conductor.broken]);
  } finally {
    rmSync(addressFile(folder), { force: true });
    hints.close();
    await conductor.stop();
    stragglers = await executor.close();
    watchdog.close();
  }
  await notify.onEnd();
  return { ...viewOf(state, false), stragglers };
}

function jobRunner(state: State, machine: Machine, executor: Executor, redact: (text: string) => string): RunJob {
  return async (job, signal) => {
    try {
      if (job.kind === "turn" || job.kind === "snapshot" || job.kind === "check")
        return maskOutcome(await executor.run(job, signal), redact);
      return await runRepositoryJob(state, machine.site(job.repo), job, signal);
    } catch (error) {
      throw new Error(redact((error as Error).message), { cause: error });
    }
  };
}
