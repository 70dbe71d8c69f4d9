import { readdir } from "node:fs/promises";
import path from "node:path";
import type { Placement } from "../core/change.ts";
import { ifMissing, removeTree } from "./disk.ts";
import { MemberSpace } from "./member-space.ts";
import type { Workspace } from "./site.ts";
import type { Ground } from "./space.ts";

interface Seat {
  space: MemberSpace;
  /** Settles when all that was asked of the space is done. */
  idle: Promise<unknown>;
  /** The commit that it is warmed for. */
  warmed?: string;
}

/** Hands workspaces to members, and runs what is asked of each one in order. */
export class MemberPool {
  readonly #ground: Ground;
  readonly #dir: string;
  readonly #taken = new Map<string, Seat>();
  readonly #free: Seat[] = [];
  readonly #releases = new Map<string, Promise<void>>();
  readonly #closing = new AbortController();
  #count = 0;
  #warming: Promise<unknown> = Promise.resolve();

  private constructor(ground: Ground, dir: string) {
    this.#ground = ground;
    this.#dir = dir;
  }

  static async open(ground: Ground, dir: string): Promise<MemberPool> {
    const pool = new MemberPool(ground, dir);
    const last = Math.max(0, ...((await readdir(dir).catch(ifMissing)) ?? []).map((name) => Number(name) || 0));
    while (pool.#count < last) {
      const seat = pool.#add();
      const member = await seat.space.load();
      if (member) pool.#taken.set(member, seat);
      else pool.#free.push(seat);
    }
    return pool;
  }

  async place(member: string, placement: Placement, signal: AbortSignal): Promise<Workspace> {
    while (this.#releases.has(member)) await this.#releases.get(member)?.catch(() => {});
    signal.throwIfAborted();
    const seat = this.#taken.get(member) ?? this.#take(placement.head);
    this.#taken.set(member, seat);
    return enqueue(seat, (space) => space.place(member, placement, signal));
  }

  /** Gives undefined for a member without a workspace. */
  async use<T>(member: string, work: (space: MemberSpace) => Promise<T>): Promise<T | undefined> {
    const seat = this.#taken.get(member);
    return seat && enqueue(seat, work);
  }

  async release(member: string): Promise<void> {
    const seat = this.#taken.get(member);
    if (!seat || this.#releases.has(member)) return this.#releases.get(member);
    const release = enqueue(seat, async (space) => {
      await space.vacate().finally(() => this.#releases.delete(member));
      this.#taken.delete(member);
      this.#free.push(seat);
      void enqueue(seat, () => space.scrub());
    });
    this.#releases.set(member, release);
    return release;
  }

  /** One space at a time, to leave the machine to the members. A failure shows when `place` meets it again. */
  warm(commit: string, count: number): void {
    const { signal } = this.#closing;
    if (signal.aborted) return;
    while (this.#free.length < count) this.#free.push(this.#add());
    for (const seat of this.#free.slice(0, count).filter(({ warmed }) => warmed !== commit)) {
      seat.warmed = commit;
      this.#warming = this.#warming
        .then(() =>
          seat.warmed === commit && !signal.aborted ? enqueue(seat, (space) => space.warm(commit, signal)) : undefined,
        )
        .catch(() => {});
    }
  }

  /** For a pool that nobody is using. Gives the workspaces that stay. */
  async removeAll(): Promise<string[]> {
    for (const { space } of this.#free.splice(0)) await removeTree(space.space.root);
    for (const [member, { space }] of this.#taken) {
      await space.save();
      if (space.space.files.excess.length > 0) continue;
      // Given up first, so that a removal that is cut short does not read as the member's own deletions.
      await space.vacate();
      this.#taken.delete(member);
      await removeTree(space.space.root);
    }
    return [...this.#taken.values()].map(({ space }) => space.space.files.dir);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    const failures: unknown[] = [];
    for (const member of this.#taken.keys())
      await this.use(member, (space) => space.save()).catch((error) => failures.push(error));
    await Promise.all([this.#warming, ...this.#free.map(({ idle }) => idle)]);
    if (failures.length > 0) throw failures[0];
  }

  #take(commit: string): Seat {
    const best = this.#free.findIndex(({ warmed }) => warmed === commit);
    const [seat = this.#add()] = this.#free.splice(Math.max(best, 0), 1);
    seat.warmed = undefined;
    return seat;
  }

  #add(): Seat {
    return { space: new MemberSpace(this.#ground, path.join(this.#dir, `${++this.#count}`)), idle: Promise.resolve() };
  }
}

function enqueue<T>(seat: Seat, work: (space: MemberSpace) => Promise<T>): Promise<T> {
  const result = seat.idle.then(() => work(seat.space));
  seat.idle = result.catch(() => {});
  return result;
}
