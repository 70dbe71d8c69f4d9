import type { Event, MemberEvent } from "./events.ts";
import { append } from "./graph.ts";
import { getMember, getRole, getTask } from "./lookup.ts";
import type { Duty, Member } from "./member.ts";
import type { MemberSpec } from "./plan.ts";
import { noSpend, type Spend } from "./spend.ts";
import type { State } from "./state.ts";

export function evolveMember(state: State, event: Event): void {
  switch (event.type) {
    case "MemberJoined":
      join(state, event);
      return;
    case "DutyOffered":
      offer(state, event);
      return;
    case "OfferWithdrawn":
      removeOffer(state, event.lane, event.duty);
      markDuty(state, event.duty, undefined);
      return;
    case "MessageSent":
      state.sent++;
      for (const member of event.to.map((name) => getMember(state, name))) {
        member.inbox.push(event.message);
        member.paused = false;
        reindex(state, member);
      }
      return;
    case "TaskPlaced":
    case "TaskSentBack":
    case "PlanApproved": {
      const task = getTask(state, event.task);
      if (task.duty !== "taken" || !task.member) return;
      const member = getMember(state, task.member);
      member.due = true;
      member.depth = 0;
      if (event.type !== "TaskPlaced") member.unseen[event.type === "PlanApproved" ? "brief" : "feedback"] = true;
      reindex(state, member);
      return;
    }
    case "TaskAssigned":
      return;
  }
  if (!("member" in event)) return;
  const member = getMember(state, event.member);
  changeMember(state, member, event);
  reindex(state, member);
}

function changeMember(state: State, member: Member, event: MemberEvent): void {
  switch (event.type) {
    case "MemberRetired":
      member.retired = true;
      if (state.lead === member.name) state.lead = undefined;
      return;
    case "DutyTaken":
      removeOffer(state, event.lane, event.duty);
      markDuty(state, event.duty, "taken");
      if (event.duty.review) getTask(state, event.duty.task).reviewers[event.duty.review] = member.name;
      Object.assign(member, { duty: event.duty, conversation: event.conversation, due: true, crashes: 0, depth: 0 });
      member.unseen = { brief: true, feedback: true };
      return;
    case "DutyEnded":
      if (member.duty) markDuty(state, member.duty, undefined);
      Object.assign(member, { duty: undefined, due: false, reminded: false, paused: false });
      member.unseen = { brief: false, feedback: false };
      return;
    case "TurnBegan":
      member.turn = { job: event.job, startedAt: state.clock.now, heard: member.unseen, mail: [], priced: false };
      member.unseen = { brief: false, feedback: false };
      member.due = false;
      for (const spend of spendsOf(state, member)) spend.turns++;
      return;
    case "MailRead":
      for (const message of member.inbox.splice(0, event.count)) {
        member.turn?.mail.push(message);
        member.depth = message.depth;
      }
      return;
    case "Reported":
      if (member.turn) member.turn.report = event.report;
      member.reminded = false;
      return;
    case "UsageRecorded": {
      const { tokens = 0, usd, estimate, model } = event.usage;
      member.model = model ?? member.model;
      if (member.turn && usd !== undefined) member.turn.priced = true;
      for (const spend of spendsOf(state, member)) {
        spend.tokens += tokens;
        spend.usd += usd ?? 0;
        if (estimate) spend.estimatedUsd += usd ?? 0;
      }
      return;
    }
    case "TurnEnded":
      endTurn(state, member, event.how);
      return;
    case "PermissionGranted":
      member.permitted.push(event.action);
      return;
    case "PermissionUsed":
      member.permitted.splice(member.permitted.indexOf(event.action), 1);
      return;
    case "MemberReminded":
      member.reminded = true;
      return;
    case "MemberRestarted":
      Object.assign(member, { crashes: 0, reminded: false });
      return;
  }
}

function endTurn(state: State, member: Member, how: Extract<MemberEvent, { type: "TurnEnded" }>["how"]): void {
  const { turn } = member;
  if (!turn) return;
  member.turn = undefined;
  for (const spend of spendsOf(state, member)) {
    spend.seconds += Math.max(0, state.clock.now - turn.startedAt) / 1000;
    if (!turn.priced && how !== "interrupted") spend.unpricedTurns++;
  }
  if (how === "ended") return;
  if (how === "crashed") member.crashes++;
  // The model may never have seen what this turn was given.
  member.inbox = [...turn.mail, ...member.inbox];
  member.unseen = {
    brief: member.unseen.brief || turn.heard.brief,
    feedback: member.unseen.feedback || turn.heard.feedback,
  };
  member.due = true;
  member.paused = how === "paused";
}

export function newMember(spec: MemberSpec, hired: boolean): Member {
  return {
    ...spec,
    hired,
    retired: false,
    assigned: new Set(),
    conversation: "own",
    due: false,
    unseen: { brief: true, feedback: false },
    inbox: [],
    depth: 0,
    paused: false,
    permitted: [],
    crashes: 0,
    reminded: false,
    spend: noSpend(),
  };
}

function join(state: State, { spec, hired }: Extract<MemberEvent, { type: "MemberJoined" }>): void {
  const member = newMember(spec, hired);
  state.members.set(spec.name.toLowerCase(), member);
  append(state.byRole, spec.role, member);
  if (!state.spendByRole.has(spec.role)) state.spendByRole.set(spec.role, noSpend());
  if (getRole(state, spec.role).leads === "team") state.lead ??= spec.name;
}

function offer(state: State, { duty, lane, rank }: Extract<MemberEvent, { type: "DutyOffered" }>): void {
  const offers = state.lanes.get(lane) ?? [];
  let [low, high] = [0, offers.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((offers[middle]?.rank ?? 0) < rank) low = middle + 1;
    else high = middle;
  }
  offers.splice(low, 0, { duty, rank });
  state.lanes.set(lane, offers);
  markDuty(state, duty, "offered");
}

function removeOffer(state: State, lane: string, { task, review }: Duty): void {
  const offers = state.lanes.get(lane) ?? [];
  offers.splice(
    offers.findLastIndex(({ duty }) => duty.task === task && duty.review === review),
    1,
  );
  if (offers.length === 0) state.lanes.delete(lane);
}

function markDuty(state: State, { task: id, review }: Duty, mark: "offered" | "taken" | undefined): void {
  const task = getTask(state, id);
  const reviews = task.attempt?.reviews ?? {};
  if (!review) task.duty = mark;
  else if (mark) reviews[review] = "requested";
  else if (reviews[review] === "requested") delete reviews[review];
}

function spendsOf(state: State, member: Member): Spend[] {
  const task = member.duty && getTask(state, member.duty.task);
  return [state.spend, member.spend, state.spendByRole.get(member.role), task?.spend].filter((each) => !!each);
}

function reindex(state: State, member: Member): void {
  const wanted = !member.turn && !member.retired && !member.paused && (member.due || member.inbox.length > 0);
  state.wakeful[wanted ? "add" : "delete"](member);
  state.working[member.turn ? "add" : "delete"](member);
  state.onDuty[member.duty ? "add" : "delete"](member);
}
