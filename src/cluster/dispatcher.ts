import type { Placement } from "../core/change.ts";
import type { JobOf } from "../core/jobs.ts";
import { getMember, playerOf } from "../core/lookup.ts";
import type { Outcome } from "../core/outcomes.ts";
import type { Work } from "../executor/executor.ts";
import { latestRef, savedRef } from "../workspace/member-space.ts";
import type { Office } from "./front-desk.ts";
import type { Home } from "./homes.ts";
import type { Remote } from "./remote.ts";
import type { Roster } from "./roster.ts";

/** A check or snapshot that loses this many workers may be what kills them. The core then asks the user. */
const MOST_LOSSES = 5;

type MemberJob = JobOf<"turn" | "snapshot">;

/** Decides which worker gets each job. */
export class Dispatcher {
  readonly #office: Office;
  readonly #roster: Roster;
  readonly #queues = new Map<string, Promise<unknown>>();

  constructor(office: Office, roster: Roster) {
    this.#office = office;
    this.#roster = roster;
  }

  run(job: Work, signal: AbortSignal): Promise<Outcome> {
    const carryOut = (): Promise<Outcome> => this.#carryOut(job, signal);
    return job.kind === "check" ? carryOut() : this.#inOrder(job.member, carryOut);
  }

  expect(member: string, placement: Placement): void {
    this.#inOrder(member, async () => {
      const home = this.#office.homes.get(member);
      const worker = home ? this.#roster.get(home.worker) : this.#leastBusy(this.#agentOf(member), true);
      if (worker?.status !== "up") return;
      worker.expected.add(member);
      await this.#office.homes.settle(member, worker.id);
      worker.link.tell("expect", member, placement);
    }).catch(() => {});
  }

  rest(member: string, gone: boolean): void {
    void this.#inOrder(member, async () => {
      const worker = this.#roster.get(this.#office.homes.get(member)?.worker);
      worker?.expected.delete(member);
      worker?.link.tell("rest", member, gone);
    });
  }

  warm(repo: string, commit: string, count: number): void {
    const worker = this.#leastBusy(undefined, true);
    if (!worker) return;
    worker.spares = count;
    worker.link.tell("warm", repo, commit, count);
  }

  #inOrder<Result>(member: string, act: () => Promise<Result>): Promise<Result> {
    const result = (this.#queues.get(member) ?? Promise.resolve()).then(act);
    const settled = result.catch(() => {});
    this.#queues.set(member, settled);
    return result;
  }

  /** A lost worker is no fault of the work's: a turn goes back to the core, and any other job to the next worker. */
  async #carryOut(job: Work, signal: AbortSignal): Promise<Outcome> {
    const agent = job.kind === "turn" ? this.#agentOf(job.member) : undefined;
    for (let losses = 0; losses < MOST_LOSSES; ) {
      const ending = await this.#roster.when(() => this.#start(job, signal, agent), signal, agent);
      this.#roster.offer();
      if (ending === "untaken") continue;
      if (ending !== "abandoned") return "error" in ending ? Promise.reject(new Error(ending.error)) : ending.outcome;
      if (job.kind === "turn") return { kind: "interrupted" };
      losses++;
    }
    throw new Error(`${MOST_LOSSES} workers in a row were lost while they ran it.`);
  }

  #start(job: Work, signal: AbortSignal, agent?: string): ReturnType<Remote["run"]> | undefined {
    if (job.kind === "check") {
      const worker = this.#roster.cheapest(({ load, holds }) => load.check + (holds === job.trial.commit ? 0 : 0.5));
      return worker?.run({ job, signal, take: async () => job });
    }
    const worker = this.#workerFor(job, agent);
    if (!worker) return undefined;
    const { member, placement } = job;
    const { store } = this.#office.machine.site(placement.repo);
    const latest = latestRef(member, placement);
    return worker.run({
      job,
      signal,
      take: async () => {
        const [{ stay }, saved] = await Promise.all([this.#moveIn(job, worker), store.objects.read(latest)]);
        return {
          ...job,
          placement: { ...placement, id: `${placement.id}@${stay}`, files: saved?.id ?? placement.files },
        };
      },
      save: async (commit) =>
        void (await Promise.all([latest, savedRef(member, commit)].map((ref) => store.keep(commit, ref)))),
    });
  }

  /** A member stays with its workspace and conversation, and queues there. Between conversations it is free to move. */
  #workerFor({ kind, member }: MemberJob, agent?: string): Remote | undefined {
    const home = this.#office.homes.get(member);
    const there = this.#roster.get(home?.worker);
    const bound = home && (kind === "snapshot" || this.#isTalking(home));
    if (there?.status === "up" && (!agent || there.has(agent)) && (bound || there.load.turn < there.profile.slots))
      return there;
    if (bound && !there && this.#roster.unsettled) return undefined;
    return this.#leastBusy(agent, kind === "snapshot");
  }

  /** An expected member counts as half a turn, and a spare workspace breaks a tie. */
  #leastBusy(agent: string | undefined, evenIfFull: boolean): Remote | undefined {
    return this.#roster.cheapest((worker) => {
      const { load, elsewhere, expected, spares, profile } = worker;
      const fits = (evenIfFull || load.turn < profile.slots) && (!agent || worker.has(agent));
      return fits ? (load.turn + elsewhere + expected.size / 2 - Math.sign(spares) / 4) / profile.slots : Infinity;
    });
  }

  #moveIn({ kind, member }: MemberJob, worker: Remote): Promise<Home> {
    const { state, homes, moved } = this.#office;
    const home = homes.get(member);
    const before = this.#roster.get(home?.worker);
    before?.expected.delete(member);
    if (before !== worker) worker.spares = Math.max(0, worker.spares - 1);
    if (home && home.worker !== worker.id) {
      before?.link.tell("rest", member, true);
      if (this.#isTalking(home)) moved.add(member);
    }
    return homes.settle(member, worker.id, kind === "turn" ? getMember(state, member).conversation : undefined);
  }

  #isTalking({ member, conversation }: Home): boolean {
    return conversation === getMember(this.#office.state, member).conversation;
  }

  #agentOf(member: string): string {
    const { state } = this.#office;
    return playerOf(state, getMember(state, member)).agent;
  }
}
