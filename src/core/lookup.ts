import { type Member, USER } from "./member.ts";
import type { Player, Role, Writes } from "./plan.ts";
import { refuse } from "./refusal.ts";
import type { Line, State } from "./state.ts";
import type { Task } from "./task.ts";

/** Lists names in a refusal without flooding it. */
export function listNames(names: Iterable<string>, most = 40): string {
  const all = [...names];
  const more = all.length > most ? `, and ${all.length - most} more` : "";
  return all.length === 0 ? "none" : all.slice(0, most).join(", ") + more;
}

export function getTask(state: State, id: string): Task {
  return state.tasks.get(id) ?? refuse(`There is no task "${id}". Tasks: ${listNames(state.tasks.keys())}.`);
}

export function findMember(state: State, name: string): Member | undefined {
  return state.members.get(name.toLowerCase());
}

export function getMember(state: State, name: string): Member {
  return findMember(state, name) ?? refuse(`There is no member "${name}". Members: ${memberNames(state)}.`);
}

function memberNames(state: State): string {
  return listNames([...state.members.values()].filter(({ retired }) => !retired).map(({ name }) => name));
}

export function getRole(state: State, name: string): Role {
  return state.roles.get(name) ?? refuse(`There is no role "${name}". Roles: ${listNames(state.roles.keys(), 80)}.`);
}

export function getLine(state: State, repo = state.plan.repos[0]?.name ?? "."): Line {
  return state.lines.get(repo) ?? refuse(`There is no repository "${repo}". Use: ${listNames(state.lines.keys())}.`);
}

export function lineOf(state: State, task: Task): Line {
  return getLine(state, task.spec.repo);
}

export function parentOf(state: State, task: Task): Task | undefined {
  return task.parent === undefined ? undefined : getTask(state, task.parent);
}

/** The task, its parent, and so on upward. */
export function lineage(state: State, task: Task): Task[] {
  const parent = parentOf(state, task);
  return parent ? [task, ...lineage(state, parent)] : [task];
}

/** The task that the member is doing, as opposed to reviewing. */
export function workOf(state: State, { duty }: Member): Task | undefined {
  return duty && !duty.review ? getTask(state, duty.task) : undefined;
}

export function playerOf(state: State, member: Member): Player {
  return { ...getRole(state, member.role).player, ...member.player, ...state.plan.pinned };
}

export const BY_POWER: Writes[] = ["nothing", "documents", "code"];

/** What the task may land: the least that its role, its spec and the team allow. */
export function writesOf(state: State, { spec }: Task): Writes {
  if (!state.plan.branch) return "nothing";
  const role = spec.role === undefined ? undefined : getRole(state, spec.role);
  const coordinates = role?.leads === "team" && state.plan.delegate;
  const allowed = role?.leads === "team" ? (coordinates ? "nothing" : "code") : (role?.writes ?? "documents");
  return BY_POWER.find((writes) => writes === allowed || writes === spec.writes) ?? allowed;
}

/** Who settles a member's problems: its squad's leader, then the lead, then the user. */
export function supervisorOf(state: State, name: string | undefined): string {
  const squad = name === undefined ? undefined : findMember(state, name)?.squad;
  const chain = [squad === undefined ? undefined : state.squads.get(squad)?.leader, state.lead];
  const above = chain.slice(name === undefined ? 0 : chain.lastIndexOf(name) + 1);
  return above.find((boss) => boss !== undefined && findMember(state, boss)?.retired === false) ?? USER;
}
