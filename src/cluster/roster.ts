import type { ClusterNews, Worker } from "../core/workers.ts";
import { SILENCE_MS } from "./protocol.ts";
import type { Remote } from "./remote.ts";

/** How long a member waits for its worker to come back after a loss or a restart, before it moves. */
const RETURN_MS = 3000;
const LAST_SEEN_MS = 30_000;

interface Waiter {
  agent?: string;
  /** True once it has found its worker. */
  attempt(): boolean;
}

/** The workers that serve the team now, and the jobs that wait for one. */
export class Roster {
  /** What keeps workers from joining, by worker, or under "" for all of them. */
  readonly problems = new Map<string, string>();
  readonly #workers = new Map<string, Remote>();
  readonly #waiting = new Set<Waiter>();
  readonly #told = new WeakMap<Remote, Worker>();
  readonly #address: string;
  readonly #tell: (news: ClusterNews) => void;
  #patientUntil = performance.now() + RETURN_MS;

  constructor(address: string, tell: (news: ClusterNews) => void) {
    this.#address = address;
    this.#tell = tell;
  }

  get all(): Remote[] {
    return [...this.#workers.values()];
  }

  /** A worker that is absent now may be back in a moment. */
  get unsettled(): boolean {
    return performance.now() < this.#patientUntil;
  }

  get(id: string | undefined): Remote | undefined {
    return this.#workers.get(id ?? "");
  }

  /** Of the workers that take jobs, the one with the lowest cost. A cost of Infinity rules one out. */
  cheapest(cost: (worker: Remote) => number): Remote | undefined {
    let [best, lowest]: [Remote | undefined, number] = [undefined, Infinity];
    for (const worker of this.#workers.values()) {
      const its = worker.status === "up" ? cost(worker) : Infinity;
      if (its < lowest) [best, lowest] = [worker, its];
    }
    return best;
  }

  /** Calls `start` now and after each change, oldest caller first, until it starts something. */
  when<Result>(start: () => Promise<Result> | undefined, signal: AbortSignal, agent?: string): Promise<Result> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const abort = (): void => {
        this.#waiting.delete(waiter);
        reject(signal.reason);
      };
      const waiter: Waiter = {
        agent,
        attempt() {
          const started = start();
          if (!started) return false;
          signal.removeEventListener("abort", abort);
          resolve(started);
          return true;
        },
      };
      if (waiter.attempt()) return;
      signal.addEventListener("abort", abort);
      this.#waiting.add(waiter);
    });
  }

  offer(): void {
    for (const waiter of this.#waiting) if (waiter.attempt()) this.#waiting.delete(waiter);
  }

  /** The worker has joined, or its status has changed. */
  update(worker: Remote): void {
    if (worker.link.closed.aborted) this.#workers.delete(worker.id);
    else this.#workers.set(worker.id, worker);
    if (worker.status === "lost") this.#patientUntil = performance.now() + RETURN_MS;
    this.problems.delete(worker.id);
    this.offer();
    this.#report([worker]);
  }

  /** Called at every roll call. */
  review(): void {
    if (this.problems.has("")) this.#patientUntil = performance.now() + RETURN_MS;
    for (const worker of this.all) if (performance.now() - worker.lastSeen > SILENCE_MS) worker.drop();
    this.offer();
    this.#report(this.all);
  }

  #report(workers: Remote[]): void {
    const changed = workers.flatMap((worker) => {
      const [before, now] = [this.#told.get(worker), worker.describe()];
      if (before?.status === now.status && before.busy === now.busy && now.lastSeen - before.lastSeen < LAST_SEEN_MS)
        return [];
      this.#told.set(worker, now);
      return now;
    });
    this.#tell({ workers: changed, hindrance: this.#hindrance() });
  }

  #hindrance(): string | undefined {
    const [problem] = this.problems.values();
    if (problem) return this.problems.get("") ?? problem;
    const up = this.all.filter(({ status }) => status === "up");
    const stuck = this.#waiting.values().find(({ agent }) => !up.some((worker) => !agent || worker.has(agent)));
    if (!stuck) return undefined;
    const which = up.length > 0 ? ` that has the agent ${stuck.agent?.replace(/:.*/s, "")}` : "";
    return `Waiting for a worker${which}. Start one, with the same ROPETEAM_CLUSTER_KEY: ropeteam worker --temporal ${this.#address}`;
  }
}
