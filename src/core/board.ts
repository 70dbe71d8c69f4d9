// Changes to the task graph that the user, a leader or a member asks for.
import { inDebate } from "./debate.ts";
import { withdrawOffers } from "./dispatch.ts";
import type { Rule } from "./events.ts";
import { nest } from "./groups.ts";
import { failTask, relieve, reopenTask, skipTask, withdraw, workerOf } from "./lifecycle.ts";
import { BY_POWER, findMember, getMember, getRole, getTask, lineage, workOf, writesOf } from "./lookup.ts";
import { type Member, USER } from "./member.ts";
import type { MemberSpec, TaskSpec } from "./plan.ts";
import type { Staffing } from "./questions.ts";
import { refuse } from "./refusal.ts";
import { validateMembers } from "./roster.ts";
import { checkRoute } from "./routing.ts";
import type { State } from "./state.ts";
import { isFinished, isGroup, type Task } from "./task.ts";
import { validateTasks } from "./validate.ts";

const RETRIES_BY_A_LEADER = 2;

/** Adds tasks, and the members that they name. */
export function* addTasks(
  state: State,
  tasks: TaskSpec[],
  by: string,
  parent?: Task,
  members: MemberSpec[] = [],
): Rule {
  const joining = castOf(state, tasks, members);
  const above = parent ? lineage(state, parent).map(({ id }) => id) : [];
  const circular = tasks.find(({ after }) => after.some((id) => above.includes(id)));
  if (circular) refuse(`Task "${circular.id}" cannot come after the task that adds it. Remove that dependency.`);
  for (const spec of joining) yield { type: "MemberJoined", spec, hired: false };
  yield { type: "TasksAdded", tasks, parent: parent?.id, by };
}

/** The members that would join with the tasks. Refuses whatever could not be added. */
export function castOf(state: State, tasks: TaskSpec[], members: MemberSpec[]): MemberSpec[] {
  validateMembers(state, members);
  const joining = new Map(members.map((spec) => [spec.name.toLowerCase(), spec]));
  for (const { id, member: name, role, squad, writes } of tasks) {
    if (name === undefined || role === undefined) continue;
    const known = findMember(state, name) ?? joining.get(name.toLowerCase());
    if (known && known.name !== name && joining.has(name.toLowerCase())) {
      refuse(
        `The members "${known.name}" and "${name}" differ only in case. Spell one member the same way, or pick another name.`,
      );
    }
    if (!known) joining.set(name.toLowerCase(), { name, role, squad });
    else if (known.role !== role && !writes) {
      refuse(`Task "${id}" is for a ${role}, but ${known.name} is a ${known.role}. Give it to another member.`);
    }
  }
  validateMembers(state, [...joining.values()]);
  validateTasks(state, tasks);
  return [...joining.values()];
}

/** Tasks from a leader become children of its own task, so that it cannot finish before they do. */
export function* proposeTasks(state: State, by: string, tasks: TaskSpec[]): Rule {
  const leader = by === USER ? undefined : getMember(state, by);
  const squad = leader && getRole(state, leader.role).leads === "squad" ? leader.squad : undefined;
  for (const { id, member, role } of tasks) {
    if (role !== undefined && getRole(state, role).leads === "team")
      refuse(`Task "${id}" cannot be for a lead. Pick a role that does the work.`);
    if (squad !== undefined && role !== undefined && getRole(state, role).leads)
      refuse(`Task "${id}" would start another squad, which only the lead can do. Use request_spawn for more workers.`);
    if (!leader || member === undefined) continue;
    if (squad !== undefined && !findMember(state, member))
      refuse(
        `Only the lead spawns, so "${member}" cannot join. Leave out member for an adviser, or use request_spawn.`,
      );
    if (findMember(state, member) === leader)
      refuse(`You cannot take task "${id}" yourself. Give it to another member.`);
    if (squad !== undefined) checkRoute(state, leader, getMember(state, member));
  }
  // A squad's leader may call on advisers. Whoever writes files must be spawned by the lead.
  const unstaffed = tasks.find(
    (task) => squad !== undefined && !task.member && task.role && getRole(state, task.role).writes !== "nothing",
  );
  if (unstaffed)
    refuse(`Task "${unstaffed.id}" needs one of your workers as its member. Only the lead spawns: use request_spawn.`);
  const inSquad = squad === undefined ? tasks : tasks.map((task) => ({ ...task, squad }));
  yield* addTasks(state, inSquad, by, leader && workOf(state, leader));
}

/** Numbered tasks from a spawn request, under ids of their own. */
export function squadTasks(state: State, leader: Member, { tasks, squad }: Staffing): TaskSpec[] {
  let phase = 1;
  const prefix = (): string => `${squad.name}${phase > 1 ? `-${phase}` : ""}/`;
  while (tasks.some(({ id }) => state.tasks.has(prefix() + id))) phase++;
  const repo = workOf(state, leader)?.spec.repo;
  return nest(prefix(), tasks).map((task) => ({ ...task, repo }));
}

export function* staffSquad(state: State, name: string, staffing: Staffing): Rule {
  const leader = getMember(state, name);
  const { squad, members } = staffing;
  const earlier = state.squads.get(squad.name)?.workers ?? [];
  yield* addTasks(state, squadTasks(state, leader, staffing), name, workOf(state, leader), members);
  yield {
    type: "SquadFormed",
    squad: { ...squad, leader: name, workers: [...new Set([...earlier, ...squad.workers])] },
  };
}

function canDo(state: State, member: Member, task: Task): boolean {
  if (task.spec.role === undefined || isGroup(task.spec) || member.retired) return false;
  const role = getRole(state, member.role);
  if (role.leads || getRole(state, task.spec.role).leads) return member.role === task.spec.role;
  const reviewed = Object.values(task.reviewers).includes(member.name);
  return !reviewed && BY_POWER.indexOf(role.writes) >= BY_POWER.indexOf(writesOf(state, task));
}

export function claimable(state: State, member: Member, task: Task): boolean {
  const free = task.status === "pending" && task.member === undefined && task.unfinishedDependencies === 0;
  return free && task.spec.squad === member.squad && canDo(state, member, task);
}

export function* claimTask(state: State, by: string, id: string): Rule {
  const task = getTask(state, id);
  const member = getMember(state, by);
  if (task.member !== undefined) refuse(`Task ${id} belongs to ${task.member}. Use list_tasks to find a free one.`);
  if (task.unfinishedDependencies > 0)
    refuse(`Task ${id} is blocked by unfinished tasks. End your turn: you will be woken.`);
  if (!claimable(state, member, task)) refuse(`Task ${id} is not one that you can take. Use list_tasks to find one.`);
  yield* withdrawOffers(state, task, "work");
  yield { type: "TaskAssigned", task: id, member: member.name };
}

/** Gives a task to another member, with the work done so far. A member may hand over only its own. */
export function* assignTask(state: State, by: string, id: string, name: string): Rule {
  const task = getTask(state, id);
  const member = getMember(state, name);
  if (task.member !== by) checkAuthority(state, by, task);
  if (isFinished(task)) refuse(`Task ${id} is already ${task.status}. Add a new task instead.`);
  if (inDebate(state, task) && task.member === by)
    refuse("A debater speaks for itself. Report, with a null choice to defer.");
  if (!canDo(state, member, task))
    refuse(`${member.name} (${member.role}) cannot do task ${id}. Pick a ${task.spec.role}.`);
  if (by !== USER && by !== state.lead) checkRoute(state, getMember(state, by), member);
  if (task.member === member.name) return;
  yield* withdrawOffers(state, task, "work");
  const worker = workerOf(state, task);
  if (worker) {
    const hasWork = task.stage !== "preparing" && writesOf(state, task) !== "nothing";
    yield* withdraw(state, task);
    yield* relieve(state, worker);
    yield { type: "TaskMoved", task: id, stage: "preparing" };
    if (hasWork) yield { type: "HandOverBegan", task: id };
  }
  yield { type: "TaskAssigned", task: id, member: member.name };
}

export function* retryTask(state: State, by: string, id: string, guidance: string): Rule {
  const task = getTask(state, id);
  checkAuthority(state, by, task);
  if (task.status !== "failed") refuse(`Task ${id} is ${task.status}. Only a failed task can be retried.`);
  if (by !== USER && task.retries >= RETRIES_BY_A_LEADER) {
    refuse(`Task ${id} has been retried ${task.retries} times. Report what is left undone, or ask the user.`);
  }
  const failed = [task];
  for (const each of failed)
    failed.push(...each.children.map((child) => getTask(state, child)).filter(({ status }) => status === "failed"));
  for (const each of failed.filter(({ failedChildren }) => failedChildren === 0))
    yield* reopenTask(state, each, by, guidance);
}

/** Only the user can make work that was begun count as not needed. A leader can give it up, and then it has failed. */
export function* dropTask(state: State, by: string, id: string, reason: string): Rule {
  const task = getTask(state, id);
  checkAuthority(state, by, task);
  if (isFinished(task)) refuse(`Task ${id} is already ${task.status}.`);
  if (by !== USER && task.status === "failed")
    refuse(`Task ${id} has failed, and only the user can waive it. Retry it, or report it as undone.`);
  if (by !== USER && (task.spec.ask || task.parent === undefined))
    refuse(`Task ${id} is part of the user's plan, so only the user can skip it.`);
  const tasks = [task];
  for (const each of tasks)
    tasks.push(...each.children.map((child) => getTask(state, child)).filter((child) => !isFinished(child)));
  for (const each of tasks.reverse()) {
    const why = `Skipped by ${by}: ${reason}`;
    if (each.status === "pending" && !each.stage) yield { type: "SkipRequested", task: each.id, reason: why };
    else if (by === USER || each.startedAt === undefined) yield* skipTask(state, each, why);
    else if (each.status !== "failed") yield* failTask(state, each, `Given up by ${by}: ${reason}`);
  }
}

function checkAuthority(state: State, by: string, task: Task): void {
  if (by === USER) return;
  const [, ...above] = lineage(state, task);
  const inCharge = (by === state.lead && task.member !== by) || above.some(({ member }) => member === by);
  if (!inCharge) refuse(`Task ${task.id} is not yours to change. Message whoever added it.`);
}
