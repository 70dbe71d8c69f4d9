// Who works next: members that are due a turn, then waiting duties, the critical path first.
import { inDebate } from "./debate.ts";
import type { Rule } from "./events.ts";
import { agentsAllowed, pauseAtLimit } from "./limits.ts";
import { findMember, getMember, getRole, getTask, playerOf, workOf } from "./lookup.ts";
import type { Duty, Member } from "./member.ts";
import { hasQuestion } from "./questions.ts";
import { hire } from "./roster.ts";
import type { Offer, State } from "./state.ts";
import type { Task } from "./task.ts";
import { place } from "./tasks.ts";
import { beginTurn } from "./turns.ts";

/** Finishing work that is under way comes before starting more. */
const REVIEW_RANK = 1e9;

export function* offerDuty(state: State, duty: Duty): Rule {
  const task = getTask(state, duty.task);
  yield {
    type: "DutyOffered",
    duty,
    lane: laneOf(state, task, duty),
    rank: task.rank + (duty.review ? REVIEW_RANK : 0),
  };
}

/** Duties in one lane can be taken by the same members, so only its first needs a look. */
function laneOf(state: State, task: Task, { review }: Duty): string {
  if (!review)
    return task.member ? `member:${task.member}` : JSON.stringify([task.spec.role, task.spec.squad, task.spec.open]);
  const last = findMember(state, task.reviewers[review] ?? "");
  const persists = last && !last.retired && last.assigned.size === 0 && !getRole(state, review).adversarial;
  return persists ? `member:${last.name}` : `review:${review}`;
}

export function* withdrawOffers(state: State, task: Task, kind: "work" | "review"): Rule {
  const reviews = Object.entries(task.attempt?.reviews ?? {}).filter(([, verdict]) => verdict === "requested");
  const duties: Duty[] =
    kind === "review"
      ? reviews.map(([review]) => ({ task: task.id, review }))
      : task.duty === "offered"
        ? [{ task: task.id }]
        : [];
  for (const duty of duties) {
    const isIt = ({ duty: other }: Offer): boolean => other.task === duty.task && other.review === duty.review;
    const lane = [...state.lanes].find(([, offers]) => offers.some(isIt))?.[0];
    if (lane !== undefined) yield { type: "OfferWithdrawn", duty, lane };
  }
}

export function* dispatch(state: State): Rule {
  if (state.rest || hasQuestion(state, ({ kind }) => kind === "limit")) return;
  if ([...state.lines.values()].some(({ open }) => !open)) return;
  const full = (): boolean => state.working.size >= agentsAllowed(state);
  for (const member of state.wakeful) {
    if (full()) return;
    if (canWake(state, member)) yield* wake(state, member);
  }
  // A workspace that is being prepared will need a slot in a moment.
  const preparing = (): number => [...state.wakeful].filter((each) => workOf(state, each)?.job && each.due).length;
  while (state.lanes.size > 0 && state.working.size + preparing() < agentsAllowed(state)) {
    if (hasQuestion(state, ({ kind }) => kind === "startup" || kind === "limit")) return;
    const next = mostUrgent(state);
    if (!next) return;
    yield* take(state, next);
  }
}

function hasRoom(state: State, role: string, agent: string): boolean {
  const limit = agentsAllowed(state, role);
  const busy = limit < agentsAllowed(state) ? [...state.working].filter((member) => member.role === role).length : 0;
  return busy < limit && !state.waits.has(agent);
}

function canWake(state: State, member: Member): boolean {
  const { name, duty, assigned } = member;
  const halts = ({ kind, member: about }: { kind: string; member?: string }): boolean =>
    kind === "limit" ||
    ((kind === "stuck" || kind === "permission") && about === name) ||
    (kind === "startup" && (about === name || member.spend.turns === 0));
  if (hasQuestion(state, halts) || !hasRoom(state, member.role, playerOf(state, member).agent)) return false;
  const task = workOf(state, member);
  // Its files must hold still while they are placed or snapshotted.
  if (task) return task.stage !== "preparing" && task.stage !== "submitted";
  if (duty || assigned.size === 0 || name === state.lead) return true;
  // Mail for a member whose first task is still blocked, or who is between the phases of a debate, waits for that task.
  return member.spend.turns > 0 && !assigned.values().some((id) => inDebate(state, getTask(state, id)));
}

function* wake(state: State, member: Member): Rule {
  if (!(yield* pauseAtLimit(state, member.role))) yield* beginTurn(state, member);
}

interface Match {
  lane: string;
  offer: Offer;
  taker: Taker;
}

function mostUrgent(state: State): Match | undefined {
  let best: Match | undefined;
  for (const [lane, offers] of state.lanes) {
    const offer = offers.at(-1);
    if (offer && offer.rank > (best?.offer.rank ?? -1)) best = match(state, lane, offer) ?? best;
  }
  return best;
}

export function isFree({ duty, turn, retired }: Member): boolean {
  return !duty && !turn && !retired;
}

/** Who would take a duty, and in which conversation. */
export interface Taker {
  /** Absent when one must be hired. */
  member?: Member;
  role: string;
  /** Of one who is hired. */
  squad?: string;
  conversation: string;
}

/** Absent if the duty must wait for particular members. `attempt` counts from 1, and is the one under review. */
export function takerOf(
  state: State,
  duty: Duty,
  {
    lane = laneOf(state, getTask(state, duty.task), duty),
    free = isFree,
    attempt = getTask(state, duty.task).attempts,
  },
): Taker | undefined {
  const { review } = duty;
  const { id, spec, member: author } = getTask(state, duty.task);
  const named = lane.startsWith("member:") ? getMember(state, lane.slice("member:".length)) : undefined;
  const role = getRole(state, named?.role ?? review ?? spec.role ?? "");
  const peers = named ? [] : (state.byRole.get(role.name) ?? []).filter(({ retired }) => !retired);
  const regulars = review || !spec.open ? [] : peers.filter(({ hired, squad }) => !hired && squad === spec.squad);
  const fits = (peer: Member): boolean =>
    review ? peer.name !== author && peer.assigned.size === 0 : peer.hired && peer.squad === spec.squad;
  const fixed = named ? [named] : regulars;
  const member = (fixed.length > 0 ? fixed : peers.filter(fits)).find(free);
  if (!member && fixed.length > 0) return undefined;
  // A squad is named after its leader's task, unless the task names one.
  const squad = review ? undefined : (spec.squad ?? (role.leads === "squad" ? id : undefined));
  const conversation = review && role.adversarial ? `${id}#${attempt}` : !member || member.hired ? id : "own";
  return { member, role: role.name, squad, conversation };
}

function match(state: State, lane: string, offer: Offer): Match | undefined {
  const taker = takerOf(state, offer.duty, { lane });
  if (!taker) return undefined;
  const { member, role } = taker;
  const { agent } = member ? playerOf(state, member) : { ...getRole(state, role).player, ...state.plan.pinned };
  return hasRoom(state, role, agent) ? { lane, offer, taker } : undefined;
}

function* take(state: State, { lane, offer: { duty }, taker }: Match): Rule {
  const task = getTask(state, duty.task);
  const role = getRole(state, taker.role);
  if (yield* pauseAtLimit(state, role.name)) return;
  const member = taker.member ?? (yield* hire(state, role.name, taker.squad));
  if (!duty.review && task.member !== member.name) yield { type: "TaskAssigned", task: task.id, member: member.name };
  yield { type: "DutyTaken", member: member.name, duty, lane, conversation: taker.conversation };
  if (role.leads === "squad" && member.squad !== undefined && !state.squads.get(member.squad)?.leader) {
    const known = state.squads.get(member.squad) ?? { name: member.squad, topology: "mesh", workers: [] };
    yield { type: "SquadFormed", squad: { ...known, leader: member.name } };
  }
  if (!duty.review) yield* place(state, task);
  if (canWake(state, member)) yield* beginTurn(state, member);
}
