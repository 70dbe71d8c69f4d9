// Who may reach whom. Direct messages, broadcasts, notes and hand-overs all go through `mayReach`.
import { checkSealed } from "./debate.ts";
import { findMember, getRole, listNames } from "./lookup.ts";
import type { Member } from "./member.ts";
import type { Squad } from "./plan.ts";
import { refuse } from "./refusal.ts";
import type { State } from "./state.ts";
import type { Task } from "./task.ts";

/** How many workers report to each parent in a tree. */
const TREE_WIDTH = 5;

export function mayReach(state: State, from: Member, to: Member): boolean {
  if (from.name === state.lead) return true;
  if (to.name === state.lead) return leaderOf(state, from) === undefined;
  if (isOnCall(from) || isOnCall(to)) return true;
  if (from.squad !== to.squad) return reviewsTogether(from, to);
  const squad = from.squad === undefined ? undefined : state.squads.get(from.squad);
  const leads = (member: Member): boolean => getRole(state, member.role).leads === "squad";
  return !squad || leads(from) || leads(to) || reviewsTogether(from, to) || linked(squad, from.name, to.name);
}

/** A broadcast stays in its squad. The lead's goes to all whom no squad leader answers for. */
export function hearsBroadcast(state: State, from: Member, to: Member): boolean {
  if (from.name === state.lead) return leaderOf(state, to) === undefined;
  return from.squad === to.squad && mayReach(state, from, to);
}

function isOnCall({ role, squad }: Member): boolean {
  return role === "researcher" && squad === undefined;
}

function reviewsTogether({ duty: one }: Member, { duty: other }: Member): boolean {
  return one !== undefined && one.task === other?.task;
}

/** Absent for a leader, and for a member whose squad has none. */
export function leaderOf(state: State, { name, squad }: Member): string | undefined {
  const leader = squad === undefined ? undefined : state.squads.get(squad)?.leader;
  return leader === name ? undefined : leader;
}

/** Whether the topology has an edge from one worker to another. */
function linked({ topology, workers }: Squad, from: string, to: string): boolean {
  const [source, target] = [workers.indexOf(from), workers.indexOf(to)];
  if (source < 0 || target < 0) return topology === "mesh";
  const last = workers.length - 1;
  switch (topology) {
    case "mesh":
      return true;
    case "hub-and-spoke":
      return false;
    case "pipeline":
      return target === source + 1;
    case "point-to-point":
      return source >> 1 === target >> 1;
    case "star":
      return (source === 0 && target < last) || (source > 0 && target === last) || (last === 1 && target === 1);
    case "tree": {
      // The first workers are the sub-leads, and the others are dealt out among them in turn.
      const leads = Math.ceil(workers.length / (TREE_WIDTH + 1));
      const [upper, lower] = [Math.min(source, target), Math.max(source, target)];
      return upper < leads && lower >= leads && (lower - leads) % leads === upper;
    }
    case "adversarial": {
      const [one, other] = [sideOf(workers, source), sideOf(workers, target)];
      return one === other || one === "purple" || other === "purple";
    }
  }
}

/** By name where it says so. Otherwise the last is the verifier, the first half of the rest red, and the others blue. */
function sideOf(workers: string[], index: number): string {
  const named = /(?:^|[-_])(red|blue|purple)(?:$|[-_\d])/i.exec(workers[index] ?? "")?.[1]?.toLowerCase();
  if (named) return named;
  if (index === workers.length - 1 && workers.length > 2) return "purple";
  return index < (workers.length - 1) / 2 ? "red" : "blue";
}

export function checkRoute(state: State, from: Member, to: Member): void {
  if (mayReach(state, from, to)) return;
  const allowed = [...state.members.values()].filter(
    (each) => each !== from && !each.retired && mayReach(state, from, each),
  );
  const topology = from.squad === undefined ? undefined : state.squads.get(from.squad)?.topology;
  const why =
    from.squad === to.squad
      ? `your squad's topology is ${topology}`
      : to.name === state.lead
        ? "the lead hears only from squad leaders"
        : "messages between squads go through the lead";
  const above = leaderOf(state, from) ?? state.lead;
  const route = above ? `Ask ${above} to pass it on.` : "There is no lead, so report NEEDS_CONTEXT to ask the user.";
  const names = listNames(allowed.map(({ name }) => name));
  refuse(`You cannot reach ${to.name}: ${why}. ${route} You can reach: ${names}.`);
}

/** A note is read by the task's member, so it needs the route that a message would. */
export function checkNote(state: State, by: string, task: Task): void {
  const [from, to] = [findMember(state, by), findMember(state, task.member ?? "")];
  if (!from || from === to) return;
  checkSealed(state, from, to ? [to] : []);
  if (to) checkRoute(state, from, to);
  else if (by !== state.lead && task.spec.squad !== from.squad)
    refuse(`Task ${task.id} is not your squad's. Ask ${leaderOf(state, from) ?? "the lead"} to pass it on.`);
}
