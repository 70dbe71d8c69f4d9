import { once } from "node:events";
import path from "node:path";
import { Seats } from "../agents/seats.ts";
import { refuse } from "../core/refusal.ts";
import type { Env } from "../env.ts";
import { stateHome } from "../team/folders.ts";
import { openMachine, preloadAgents } from "../team/machine.ts";
import { VERSION } from "../version.ts";
import { entryAt, removeTree } from "../workspace/disk.ts";
import { redactSecrets } from "../workspace/environment.ts";
import type { Dialled } from "./connection.ts";
import { type Briefing, HEARTBEAT_MS, type Profile, SILENCE_MS, type ToWorker } from "./protocol.ts";
import { openWorkshop, type Workshop } from "./workshop.ts";

/** What a worker's shifts share. */
export interface Station {
  env: Env;
  /** Holds a folder for each team. */
  dir: string;
  copyFrom?: string;
  profileFor(briefing: Briefing): Profile;
  /** Its turns for all teams. */
  turns(): number;
  /** Resolves once the team's folder is free of any earlier shift. */
  takeOver(team: string, shift: Shift): Promise<void>;
  log(line: string): void;
}

/** A worker's service to one conductor. Whichever way it ends, its jobs are stopped and its work is saved first. */
export class Shift {
  readonly ended: Promise<void>;
  turns = 0;
  readonly #station: Station;
  readonly #connection: Dialled;
  readonly #ending = new AbortController();
  readonly #jobs = new Map<string, { abort: AbortController; ended: Promise<void> }>();
  #workshop?: Workshop;
  #complete = false;

  constructor(station: Station, connection: Dialled) {
    this.#station = station;
    this.#connection = connection;
    const { link } = connection;
    link.closed.addEventListener("abort", () => this.end());
    const silence = setTimeout(connection.close, SILENCE_MS);
    const pulse = setInterval(() => {
      link.ask("pulse", station.turns() - this.turns).then(
        () => silence.refresh(),
        () => {},
      );
    }, HEARTBEAT_MS);
    const served = this.#serve();
    link.serve({
      interrupt: (job) => this.#jobs.get(job)?.abort.abort(),
      close: (complete) => {
        this.#complete = complete;
        this.end();
        return served;
      },
    } satisfies Partial<ToWorker>);
    this.ended = served
      .catch((error: Error) => {
        const problem = redactSecrets(station.env)(error.message);
        station.log(problem);
        link.tell("decline", problem);
      })
      // An answer to this shows that all before it has arrived.
      .then(() => link.ask("pulse", 0))
      .catch(() => {})
      .finally(() => {
        clearInterval(pulse);
        clearTimeout(silence);
        connection.close();
      });
  }

  /** Runs the job if the conductor still wants it. The conductor has heard how it ended when this resolves. */
  async run(id: string, cancelled: AbortSignal): Promise<void> {
    const workshop = this.#workshop;
    if (!workshop || this.#ending.signal.aborted || this.#jobs.has(id)) return;
    const abort = new AbortController();
    const signal = AbortSignal.any([abort.signal, cancelled]);
    const ended = this.#run(workshop, id, signal)
      .catch(this.#connection.close)
      .finally(() => this.#jobs.delete(id));
    this.#jobs.set(id, { abort, ended });
    await ended;
  }

  /** Ends the shift once its running jobs have. */
  async drain(): Promise<void> {
    await this.#connection.link.ask("drain").catch(() => {});
    await this.#idle();
    this.end();
  }

  end(): void {
    this.#ending.abort();
    for (const { abort } of this.#jobs.values()) abort.abort();
  }

  #idle(): Promise<unknown> {
    return Promise.all(this.#jobs.values().map(({ ended }) => ended));
  }

  async #run(workshop: Workshop, id: string, signal: AbortSignal): Promise<void> {
    const { link } = this.#connection;
    const job = await link.ask("claim", id);
    if (!job) return;
    const turns = job.kind === "turn" ? 1 : 0;
    this.turns += turns;
    const ending = await workshop.run(job, signal);
    this.turns -= turns;
    await link.ask("finish", id, ending);
  }

  /** Gives the members that had to be forced. */
  async #serve(): Promise<string[]> {
    const { log } = this.#station;
    const { link } = this.#connection;
    const ending = once(this.#ending.signal, "abort");
    const briefing = await link.ask("briefing");
    const { team } = briefing.plan;
    const profile = this.#station.profileFor(briefing);
    const dir = path.join(this.#station.dir, "teams", briefing.id);
    const cannot = (why: string): never => refuse(`The worker ${profile.name} cannot serve team ${team}. ${why}`);
    if (briefing.version !== VERSION)
      cannot(`It runs Ropeteam ${VERSION}, the team ${briefing.version}. Install the same on both.`);
    await this.#station.takeOver(briefing.id, this);

    const machine = await machineFor(this.#station, briefing, dir).catch((error: Error) => cannot(error.message));
    try {
      if (briefing.lfs && briefing.plan.repos.some(({ name }) => !machine.site(name).store.settings.lfs))
        cannot("The repository uses Git LFS. Install it on the worker, and run `git lfs install` there.");
      this.#workshop = await openWorkshop(machine, this.#connection);
      preloadAgents(briefing.players, machine);
      if (!this.#ending.signal.aborted) link.tell("join", profile);
      log(`Serving team ${team}.`);
      await ending;
      await this.#idle();
      log(`No longer serving team ${team}.`);
      return await this.#workshop.close();
    } finally {
      await machine.close();
      if (this.#complete) await removeTree(dir);
    }
  }
}

async function machineFor({ env, copyFrom }: Station, briefing: Briefing, dir: string): ReturnType<typeof openMachine> {
  const home = stateHome(env);
  const hidden = [home, ...briefing.hidden];
  const nearby = [briefing.plan.root, ...(copyFrom && (await entryAt(path.join(copyFrom, ".git"))) ? [copyFrom] : [])];
  const machine = await openMachine({ ...briefing.plan, root: dir }, { home, dir }, env, new Seats(), ({ name }) => ({
    checkout: undefined,
    copyFrom: copyFrom && path.resolve(copyFrom, name),
    nearby,
    hidden,
  }));
  return { ...machine, hidden: [...hidden, ...machine.hidden] };
}
