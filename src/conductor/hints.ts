import { isFree, takerOf } from "../core/dispatch.ts";
import type { Step } from "../core/events.ts";
import { newMember } from "../core/evolve-member.ts";
import { agentsAllowed } from "../core/limits.ts";
import { findMember, getLine, getMember, getTask, lineOf, workOf } from "../core/lookup.ts";
import type { Duty, Member } from "../core/member.ts";
import { nextName } from "../core/roster.ts";
import type { Line, State } from "../core/state.ts";
import type { Task } from "../core/task.ts";
import type { Executor } from "../executor/executor.ts";
import type { Conductor } from "./conductor.ts";

/** The hand-off that is under way gets the machine to itself for this long. */
const LULL_MS = 100;

/** Tells the executor what is coming, so that a hand-off finds its workspace and agent ready. It decides nothing. */
export class Hints {
  readonly #conductor: Conductor;
  readonly #executor: Executor;
  readonly #expected: Map<string, Member>;
  /** What each expected member is to do, once which task has got that far. */
  readonly #reasons = new Map<string, { duty: Duty; after: Task }>();
  readonly #stopHearing: () => void;
  #cancelLook?: () => void;

  /** It keeps `expected` filled with members as they will be in their next turn. */
  constructor(conductor: Conductor, executor: Executor, expected: Map<string, Member>) {
    this.#conductor = conductor;
    this.#executor = executor;
    this.#expected = expected;
    this.#stopHearing = conductor.subscribe((step) => this.#hear(step));
  }

  close(): void {
    this.#stopHearing();
    this.#cancelLook?.();
  }

  #hear({ events }: Step): void {
    const { state, clock } = this.#conductor;
    for (const event of events) {
      if (event.type === "MemberRetired") this.#executor.rest(event.member, true);
      if (event.type === "DutyTaken" || event.type === "MemberRetired") this.#forget(event.member);
      if (event.type === "DutyEnded" || event.type === "TurnEnded") this.#rest(event.member);
      if (event.type === "MemberJoined" && !event.hired) {
        const member = getMember(state, event.spec.name);
        this.#forget(member.name);
        if (isFree(member) && this.#hasRoom) this.#expect(member, getLine(state));
      }
      if (event.type === "TaskPlaced" || event.type === "DutyEnded" || event.type === "TasksAdded")
        this.#cancelLook ??= clock.after(LULL_MS, () => this.#lookAhead());
    }
  }

  #lookAhead(): void {
    const { state } = this.#conductor;
    this.#cancelLook = undefined;
    for (const [name, { duty, after }] of this.#reasons) {
      const task = getTask(state, duty.task);
      if (after.status === "in_progress" || (!duty.review && task.duty === "offered")) continue;
      this.#forget(name);
      this.#rest(name);
    }
    const queued = [...state.lanes].reduce(
      (sum, [lane, { length }]) => sum + (lane.startsWith("member:") ? 0 : length),
      0,
    );
    if (queued > 0) this.#warmFor(queued);
    else this.#foreseeAll();
  }

  #foreseeAll(): void {
    const { state } = this.#conductor;
    const foreseen = new Set(this.#reasons.values().map(({ duty }) => JSON.stringify(duty)));
    for (const worker of state.onDuty) {
      const after = workOf(state, worker);
      if (!after || !this.#hasRoom) continue;
      for (const duty of dutiesAfter(state, after).slice(0, agentsAllowed(state)))
        if (this.#hasRoom && !foreseen.has(JSON.stringify(duty))) this.#foresee(duty, after, worker);
    }
    // Nobody knows what a lead will add, but it will need a workspace.
    const { repo, tip } = getLine(state);
    if (state.lead && state.working.size < agentsAllowed(state)) this.#executor.warm(repo.name, tip, 1);
  }

  /** Duties that wait for a slot go to whoever is free at the time, and a fresh spare is the quickest workspace. */
  #warmFor(queued: number): void {
    const { state } = this.#conductor;
    for (const member of state.members.values()) {
      if (!member.hired || !isFree(member)) continue;
      this.#forget(member.name);
      this.#executor.rest(member.name, true);
    }
    const { repo, tip } = getLine(state);
    this.#executor.warm(repo.name, tip, Math.min(queued, agentsAllowed(state)));
  }

  #foresee(duty: Duty, after: Task, worker: Member): void {
    const { state } = this.#conductor;
    const task = getTask(state, duty.task);
    const free = (member: Member): boolean => !this.#reasons.has(member.name) && (member === worker || isFree(member));
    const taker = takerOf(state, duty, { free, attempt: task.attempts + 1 });
    if (!taker) return;
    const { role, squad, conversation } = taker;
    const member =
      taker.member ?? newMember({ name: nextName(state, role, [...this.#expected.keys()]), role, squad }, true);
    this.#reasons.set(member.name, { duty, after });
    this.#expect({ ...member, conversation }, lineOf(state, task));
  }

  #expect(member: Member, { repo, tip }: Line): void {
    this.#expected.set(member.name, member);
    if (isFree(member)) this.#executor.expect(member.name, { id: tip, repo: repo.name, head: tip });
    else this.#executor.expectMore?.(member.name);
  }

  #forget(name: string): void {
    this.#expected.delete(name);
    this.#reasons.delete(name);
  }

  #rest(name: string): void {
    const { state } = this.#conductor;
    const member = findMember(state, name);
    if (member && (!isFree(member) || name === state.lead || this.#reasons.has(name))) return;
    this.#forget(name);
    this.#executor.rest(name, !member);
  }

  get #hasRoom(): boolean {
    return this.#expected.size < agentsAllowed(this.#conductor.state);
  }
}

/** Those that are sure to follow if the task goes well, in the order in which they will be taken. */
function dutiesAfter(state: State, task: Task): Duty[] {
  const reviews = (task.spec.review ?? []).filter(
    (review) => task.stage === "working" && !review.if && review.run === undefined && !task.spec.onDemand,
  );
  const next = task.dependants
    .map((id) => getTask(state, id))
    .filter(
      ({ status, unfinishedDependencies, spec }) =>
        status === "pending" && unfinishedDependencies === 1 && spec.role && !spec.when && !spec.onDemand,
    )
    .sort((one, other) => other.rank - one.rank);
  return [...reviews.map(({ role }) => ({ task: task.id, review: role })), ...next.map(({ id }) => ({ task: id }))];
}
