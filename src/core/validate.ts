import { append, inOrder, reaches } from "./graph.ts";
import { findMember, getLine, getRole, listNames } from "./lookup.ts";
import { excluded, included } from "./patterns.ts";
import { MAXIMUM, type TaskSpec } from "./plan.ts";
import { refuse } from "./refusal.ts";
import type { State } from "./state.ts";
import { isFinished } from "./task.ts";

/** Refuses tasks that could not join the team's graph, and says which and why. */
export function validateTasks(state: State, specs: TaskSpec[]): void {
  if (state.tasks.size + specs.length > MAXIMUM.tasks) {
    refuse(`A team can have at most ${MAXIMUM.tasks} tasks. Split the work among several teams.`);
  }
  for (const { id } of specs) {
    if (state.tasks.has(id)) refuse(`There is already a task "${id}". Pick another id.`);
  }
  validateLevel(state, specs, (id) => state.tasks.has(id), 1);
  const running = new Set(
    specs.flatMap(({ owns = [] }) => included(owns).flatMap((root) => state.owners.get(root) ?? [])),
  );
  // A squad leader's scope is its squad's, for its workers to share out.
  const sharesOut = ({ role, squad }: TaskSpec): boolean =>
    state.roles.get(role ?? "")?.leads === "squad" && specs.every((spec) => spec.squad === squad);
  const rivals = [...running].filter((task) => !isFinished(task) && !sharesOut(task.spec)).map(({ spec }) => spec);
  validateScopes([...rivals, ...specs], (id) => state.tasks.get(id)?.spec.after);
}

function validateLevel(state: State, specs: TaskSpec[], knownOutside: (id: string) => boolean, depth: number): void {
  if (depth > MAXIMUM.nesting) refuse(`Groups can nest at most ${MAXIMUM.nesting} deep. Flatten some of them.`);
  const ids = new Set<string>();
  for (const { id } of specs) {
    if (ids.has(id)) refuse(`Two tasks have the id "${id}". Give each its own.`);
    ids.add(id);
  }
  const known = (id: string): boolean => ids.has(id) || knownOutside(id);
  for (const spec of specs) {
    const unknown = spec.after.find((id) => !known(id));
    if (unknown !== undefined) {
      refuse(`Task "${spec.id}" comes after "${unknown}", but there is no such task. Tasks: ${listNames(ids)}.`);
    }
    validateCast(state, spec);
    if (spec.tasks) validateLevel(state, spec.tasks, known, depth + 1);
  }
  inOrder(specs.map((spec) => ({ id: spec.id, after: awaited(spec) })));
  if (depth > 1) validateScopes(specs, () => undefined);
}

/** What a task waits for, counting what its children wait for outside it. */
function awaited({ after, tasks = [] }: TaskSpec): string[] {
  const inside = new Set(tasks.map(({ id }) => id));
  return [...after, ...tasks.flatMap(awaited).filter((id) => !inside.has(id))];
}

function validateCast(state: State, spec: TaskSpec): void {
  getLine(state, spec.repo);
  if (spec.role !== undefined) getRole(state, spec.role);
  for (const { role, run } of spec.review ?? []) if (run === undefined) getRole(state, role);
  for (const { role } of spec.debate?.debaters ?? []) getRole(state, role);
  if (spec.debate && spec.debate.debaters.length < 2) refuse("A debate needs at least two debaters.");
  if (spec.member && findMember(state, spec.member)?.retired) {
    refuse(`${spec.member} has been wound down. Give task "${spec.id}" to another member.`);
  }
}

function validateScopes(specs: TaskSpec[], outside: (id: string) => string[] | undefined): void {
  const byId = new Map(specs.map((spec) => [spec.id, spec]));
  const claimants = new Map<string, TaskSpec[]>();
  for (const spec of inOrder(specs)) {
    if (spec.done || spec.each) continue;
    const except = excluded(spec.owns ?? []).sort();
    for (const pattern of new Set(included(spec.owns ?? []))) {
      append(claimants, JSON.stringify([pattern || "**", spec.repo, except]), spec);
    }
  }
  const before = (id: string): string[] => byId.get(id)?.after ?? outside(id) ?? [];
  for (const [key, claims] of claimants) {
    // They are in order, so if each waits for the one before it, no two overlap.
    for (const [index, later] of claims.entries()) {
      const earlier = claims[index - 1];
      if (!earlier || (later.member && later.member === earlier.member) || (later.when && earlier.when)) continue;
      if (reaches(later.id, earlier.id, before)) continue;
      refuse(
        `Tasks "${earlier.id}" and "${later.id}" can run at the same time, and both own ${JSON.parse(key)[0]}. ` +
          "Put one after the other, or narrow one of the scopes.",
      );
    }
  }
}
