import type { Command, Reply } from "../core/decide.ts";
import type { Step } from "../core/events.ts";
import type { Job } from "../core/jobs.ts";
import { nextDeadline } from "../core/limits.ts";
import type { Outcome } from "../core/outcomes.ts";
import { Refusal } from "../core/refusal.ts";
import type { State } from "../core/state.ts";
import { step } from "../core/step.ts";
import type { Clock } from "./clock.ts";

/** Carries out a job. It rejects only if the job could not be carried out at all, and ends soon after an abort. */
export type RunJob = (job: Job, signal: AbortSignal) => Promise<Outcome>;

/** Decides commands, commits their events, and only then starts and stops the jobs that follow from them. */
export class Conductor {
  readonly state: State;
  readonly clock: Clock;
  /** Rejects when the journal cannot be written or a rule breaks. Nothing is decided after that. */
  readonly broken: Promise<never>;
  readonly #append: (steps: Step[]) => void;
  readonly #listeners = new Set<(step: Step) => void>();
  readonly #running = new Map<string, { abort: AbortController; ended: Promise<void> }>();
  readonly #break: (error: unknown) => void;
  #failure?: { error: unknown };
  #pending: Step[] = [];
  #commit?: Promise<void>;
  #run?: RunJob;
  #cancelTick?: () => void;

  constructor(state: State, append: (steps: Step[]) => void, clock: Clock) {
    this.state = state;
    this.clock = clock;
    this.#append = append;
    const { promise, reject } = Promise.withResolvers<never>();
    this.broken = promise;
    promise.catch(() => {});
    this.#break = (error) => {
      this.#failure ??= { error };
      reject(error);
    };
  }

  /** Resolves once the command's events are on disk. Rejects with a `Refusal` if the rules forbid it. */
  async submit(command: Command, at = this.clock.now()): Promise<Reply> {
    if (this.#failure) throw this.#failure.error;
    let decided: ReturnType<typeof step>;
    try {
      decided = step(this.state, command, at);
    } catch (error) {
      if (!(error instanceof Refusal)) this.#break(error);
      throw error;
    }
    if (decided.events.length > 0) {
      this.#pending.push({ at, events: decided.events });
      // Commands that arrive together share one write to disk.
      this.#commit ??= this.clock.soon().then(() => this.#flush());
    }
    await this.#commit;
    return decided.reply;
  }

  /** For commands that nobody waits on. If one fails, `broken` says so. */
  post(command: Command): void {
    this.submit(command).catch(() => {});
  }

  /** Hears each step once it is on disk. Gives a function that stops listening. */
  subscribe(listener: (step: Step) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** For a conductor that died without saying so. It stopped at its last step: the time since then was not work. */
  recordDeath(): Promise<Reply> {
    return this.submit({ type: "stop" }, this.state.clock.now);
  }

  /** Runs the jobs that are due, from now on. A fresh start and a resume are the same. */
  async start(run: RunJob): Promise<void> {
    if (this.state.rest === undefined) await this.recordDeath();
    await this.submit({ type: "resume" });
    this.#run = run;
    for (const job of this.state.jobs.values()) this.#launch(job);
    this.#scheduleTick();
  }

  /** Interrupts every job, and resolves when all have ended. Unfinished ones stay due, for the next conductor. */
  async stop(): Promise<void> {
    this.#run = undefined;
    this.#cancelTick?.();
    const running = [...this.#running.values()];
    const stopped = this.submit({ type: "stop" });
    for (const { abort } of running) abort.abort();
    await Promise.allSettled([stopped, ...running.map(({ ended }) => ended)]);
  }

  #flush(): void {
    const steps = this.#pending;
    this.#pending = [];
    this.#commit = undefined;
    try {
      if (this.#failure) throw this.#failure.error;
      this.#append(steps);
      for (const event of steps.flatMap(({ events }) => events)) {
        if (event.type === "JobRequested") this.#launch(event.job);
        if (event.type === "JobEnded" && event.cancelled) this.#running.get(event.job)?.abort.abort();
      }
      this.#scheduleTick();
      for (const each of steps) for (const listener of this.#listeners) listener(each);
    } catch (error) {
      this.#break(error);
      throw error;
    }
  }

  #launch(job: Job): void {
    if (!this.#run || !this.state.jobs.has(job.id) || this.#running.has(job.id)) return;
    const abort = new AbortController();
    const ended = this.#run(job, abort.signal)
      .then(
        (outcome): Command => ({ type: "finishJob", job: job.id, outcome }),
        (error): Command => ({ type: "failJob", job: job.id, error: (error as Error).message }),
      )
      .then((command) => {
        this.#running.delete(job.id);
        if (!abort.signal.aborted) this.post(command);
      });
    this.#running.set(job.id, { abort, ended });
  }

  #scheduleTick(): void {
    this.#cancelTick?.();
    const deadline = this.#run && nextDeadline(this.state);
    if (deadline === undefined) return;
    this.#cancelTick = this.clock.after(Math.max(1, deadline - this.clock.now()), () => {
      this.post({ type: "tick" });
      this.#scheduleTick();
    });
  }
}
