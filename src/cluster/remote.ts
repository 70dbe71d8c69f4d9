import type { Worker } from "../core/workers.ts";
import type { Work } from "../executor/executor.ts";
import type { ClusterKey } from "./key.ts";
import type { Link } from "./link.ts";
import { type Ending, needsOf, type Profile, queueOf, type ToConductor, type ToWorker } from "./protocol.ts";
import type { Temporal } from "./temporal.ts";

/** A job on its way to a worker. */
export interface Errand {
  job: Work;
  signal: AbortSignal;
  /** Called when the worker takes it. Gives the job as the worker is to run it. */
  take(): Promise<Work>;
  save?(commit: string): Promise<void>;
}

export interface Posting {
  team: string;
  worker: string;
  shift: string;
  temporal: Temporal;
  key: ClusterKey;
  link: Link<ToWorker>;
  /** Ends the shift. */
  drop(): void;
}

/** `untaken`: the worker never started it. */
type Return = Ending | "untaken";

/** One worker during one shift, as the conductor sees it. */
export class Remote {
  readonly id: string;
  readonly shift: string;
  readonly link: Link<ToWorker>;
  readonly profile: Profile;
  readonly drop: () => void;
  /** The jobs that it has been given and has not finished. */
  readonly load = { turn: 0, check: 0, snapshot: 0 };
  /** Members whose workspaces it is getting ready. */
  readonly expected = new Set<string>();
  status: Worker["status"] = "up";
  /** Its turns for other teams. */
  elsewhere = 0;
  lastSeen = performance.now();
  /** Workspaces that it has got ready for members not yet known. */
  spares = 0;
  /** The commit of its last snapshot, which a check there need not fetch. */
  holds?: string;
  readonly #posting: Posting;
  readonly #errands = new Map<string, Errand & { taken: boolean; end(how: Return): void }>();

  /** `onChange` hears of each new status. */
  constructor(posting: Posting, profile: Profile, onChange: () => void) {
    this.#posting = posting;
    ({ worker: this.id, shift: this.shift, link: this.link, drop: this.drop } = posting);
    this.profile = profile;
    this.link.serve({
      pulse: (elsewhere) => void Object.assign(this, { elsewhere, lastSeen: performance.now() }),
      drain: () => {
        this.status = "draining";
        onChange();
        for (const errand of this.#errands.values()) if (!errand.taken) errand.end("untaken");
      },
      claim: async (job) => {
        const errand = this.#errands.get(job);
        if (!errand || errand.taken) return undefined;
        errand.taken = true;
        return errand.take();
      },
      saved: async (job, commit) => this.#errands.get(job)?.save?.(commit),
      finish: (job, ending) => this.#errands.get(job)?.end(ending),
    } satisfies Partial<ToConductor>);
    this.link.closed.addEventListener("abort", () => {
      this.status = this.status === "draining" && this.#errands.size === 0 ? "left" : "lost";
      onChange();
      for (const errand of this.#errands.values()) errand.end(errand.taken ? "abandoned" : "untaken");
    });
  }

  has(agent: string): boolean {
    return this.profile.agents.some((each) => each === agent || agent.startsWith(`${each}:`));
  }

  /** After an abort it still waits for a job that has started, so that the work is saved. */
  async run(errand: Errand): Promise<Return> {
    const { job, signal } = errand;
    const { team, temporal, key } = this.#posting;
    const { promise: ended, resolve } = Promise.withResolvers<Return>();
    const over = new AbortController();
    const end = (how: Return): void => {
      this.#errands.delete(job.id);
      over.abort();
      resolve(how);
    };
    const entry = { ...errand, taken: false, end };
    this.#errands.set(job.id, entry);
    this.load[job.kind]++;
    // Temporal would tell it at the next heartbeat, by when a model may have been called again.
    const interrupt = (): void => (entry.taken ? this.link.tell("interrupt", job.id) : end("untaken"));
    signal.addEventListener("abort", interrupt, { signal: over.signal });

    this.link.tell("fetch", ...needsOf(job));
    const id = `${team}/${job.id}/${this.shift}`;
    const taskQueue = queueOf(this.id, job.kind === "turn" ? "turns" : "other");
    const ticket = key.sign({ shift: this.shift, job: job.id });
    // An activity that ends before its job does has gone astray, and so may the worker's others.
    const astray = (): void => void (over.signal.aborted || this.drop());
    temporal
      .execute("job", ticket, { id, taskQueue, scheduleToStartTimeout: "7 days" }, over.signal)
      .then(astray, astray);

    const how = await ended;
    this.load[job.kind]--;
    if (typeof how === "string") void temporal.cancel("job", id);
    else if ("outcome" in how && "patch" in how.outcome) this.holds = how.outcome.commit;
    return how;
  }

  describe(): Worker {
    const { slots } = this.profile;
    const busy = this.link.closed.aborted ? 0 : Math.min(slots, this.load.turn + this.elsewhere);
    return { ...this.profile, status: this.status, busy, lastSeen: Math.round(performance.timeOrigin + this.lastSeen) };
  }
}
