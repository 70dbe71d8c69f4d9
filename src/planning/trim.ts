import { splitReference } from "../core/conditions.ts";
import type { ReviewSpec, TaskSpec } from "../core/plan.ts";
import { refuse } from "../core/refusal.ts";
import { roleKey } from "../formats/roles.ts";
import { suggest } from "../formats/spelling.ts";
import { allTasks, type Draft, lastTasks, mapReviews, reviewsOf } from "./draft.ts";
import type { TeamRequest } from "./request.ts";

/** Whether the flags drop this task. */
export function isSkipped(request: TeamRequest, task: { id: string; role?: string }): boolean {
  const replaced = request.plan ? ["spec", "plan"] : request.spec ? ["spec"] : [];
  return named([...(request.skip ?? []), ...replaced], task.id) || named(request.removeRoles, task.role);
}

function named(names: string[] | undefined, name: string | undefined): boolean {
  return name !== undefined && (names ?? []).some((each) => roleKey(each) === roleKey(name));
}

/** Applies `skip`, `spec`, `plan` and `removeRoles`. */
export function trim(draft: Draft, request: TeamRequest): Draft {
  const { skip = [], removeRoles = [] } = request;
  if (skip.length + removeRoles.length === 0 && !request.spec && !request.plan) return draft;
  const every = allTasks(draft.tasks);
  const reviewers = every.flatMap(reviewsOf).map(({ role }) => role);
  const roles = [...every, ...(draft.members ?? [])].flatMap(({ role }) => role ?? []);
  requireKnown(skip, [...every.map(({ id }) => id), ...reviewers], "--skip: The team has no task or review");
  requireKnown(removeRoles, [...roles, ...reviewers], "The team has no role");

  const isKept = ({ role }: ReviewSpec): boolean => !named([...skip, ...removeRoles], role);
  const kept = dropTasks(draft.tasks, (task) => isSkipped(request, task));
  const tasks = mapReviews(kept, (reviews) => reviews.filter(isKept));
  if (tasks.length === 0) refuse("That leaves the team no task. Skip or remove less.");
  for (const group of [tasks, ...allTasks(tasks).map((task) => task.tasks ?? [])]) {
    const held = lastTasks(group).find((task) => task.red || task.hold);
    if (held)
      refuse(`The work of "${held.id}" lands only with a dependant's, and none is left. Skip it too, or skip less.`);
  }

  const busy = (list: TaskSpec[]): Set<string | undefined> => new Set(allTasks(list).map((task) => task.member));
  const [before, after] = [busy(draft.tasks), busy(tasks)];
  const members = draft.members?.filter(
    ({ name, role }) => !named(removeRoles, role) && (after.has(name) || !before.has(name)),
  );
  const names = new Set(members?.map(({ name }) => name));
  const squads = draft.squads?.map(({ leader, workers, ...squad }) => ({
    ...squad,
    leader: leader && names.has(leader) ? leader : undefined,
    workers: workers.filter((name) => names.has(name)),
  }));
  return { ...draft, tasks, members, squads };
}

function requireKnown(names: string[], known: string[], problem: string): void {
  const unknown = names.find((name) => !named(known, name));
  if (unknown !== undefined) refuse(`${problem} "${unknown}". ${suggest(unknown, [...new Set(known)])}`);
}

/**
 * Leaves tasks out as if they had been skipped while running: dependants inherit their dependencies, and conditions see
 * no result. A task whose condition then cannot hold goes too, as does a group with nothing left.
 */
export function dropTasks(
  tasks: TaskSpec[],
  drop: (task: TaskSpec) => boolean,
  outside = new Set<string>(),
): TaskSpec[] {
  const ids = new Set(tasks.map(({ id }) => id));
  const gone = new Set([...outside].filter((id) => !ids.has(id)));
  const dropped = new Map<string, string[]>();
  let kept = tasks;
  for (let before = -1; before !== dropped.size; ) {
    before = dropped.size;
    kept = kept.flatMap((task) => {
      const rest = drop(task) ? undefined : without(task, gone, drop);
      if (rest) return rest;
      dropped.set(task.id, [...(dropped.get(task.id) ?? []), ...task.after]);
      gone.add(task.id);
      return [];
    });
  }
  if (dropped.size === 0) return kept;
  return kept.map((task) => {
    const after = new Set(task.after);
    for (const id of after) for (const inherited of dropped.get(id) ?? []) after.add(inherited);
    return { ...task, after: [...after].filter((id) => !dropped.has(id)) };
  });
}

/** What is left of a task once others are gone. */
function without(task: TaskSpec, gone: Set<string>, drop: (task: TaskSpec) => boolean): TaskSpec | undefined {
  if (task.each && gone.has(splitReference(task.each)[0])) return undefined;
  const when = { ...task.when };
  for (const [key, values] of Object.entries(when)) {
    const [id, field] = splitReference(key);
    if (!gone.has(id)) continue;
    if (!values.some((value) => String(value).toLowerCase() === (field === "status" ? "skipped" : "none")))
      return undefined;
    delete when[key];
  }
  const tasks = task.tasks && dropTasks(task.tasks, drop, gone);
  if (tasks?.length === 0) return undefined;
  const judge = Object.keys(task.until ?? {}).find((key) => !tasks?.some(({ id }) => id === splitReference(key)[0]));
  if (judge)
    refuse(
      `"${task.id}" repeats until ${judge} says so, and cannot do without that task. Keep it, or skip "${task.id}".`,
    );
  return { ...task, tasks, when: Object.keys(when).length > 0 ? when : undefined };
}
