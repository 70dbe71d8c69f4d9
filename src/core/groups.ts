// A group is a task that adds tasks: a nested preset, a loop, a planner's units or a debate.
import { addTasks } from "./board.ts";
import { holdsCondition, splitReference, valueAt } from "./conditions.ts";
import { concludeDebate, debateTasks } from "./debate.ts";
import type { Rule } from "./events.ts";
import { completeTask, failTask } from "./lifecycle.ts";
import { getTask } from "./lookup.ts";
import { RUNTIME } from "./member.ts";
import type { Condition, TaskSpec } from "./plan.ts";
import { Refusal } from "./refusal.ts";
import type { State } from "./state.ts";
import { isHeld, type Task } from "./task.ts";
import { unitTasks } from "./units.ts";

const DEFAULT_ROUNDS = 5;

export function* advanceGroup(state: State, group: Task): Rule {
  const { spec, round } = group;
  if (group.failedChildren > 0) {
    const failed = group.children.filter((id) => getTask(state, id).status === "failed");
    return yield* failTask(state, group, `Task ${failed.join(", ")} failed`);
  }
  if (group.unfinishedChildren > 0) return;
  if (round === 0) return yield* beginRound(state, group);
  if (spec.debate) return yield* concludeDebate(state, group);
  const inRound = scoped(`${group.id}/${round}/`, spec.tasks ?? []);
  if (!spec.until || holdsCondition(state, renameCondition(spec.until, inRound))) {
    return yield* completeTask(state, group, { carries: carriedOn(state, group.children) });
  }
  const rounds = (spec.rounds ?? DEFAULT_ROUNDS) * (group.retries + 1);
  if (round < rounds) yield* beginRound(state, group);
  else yield* failTask(state, group, `The condition was still not met after ${round} rounds`);
}

function* beginRound(state: State, group: Task): Rule {
  const { spec } = group;
  const prefix = spec.until ? `${group.id}/${group.round + 1}/` : `${group.id}/`;
  try {
    const units = spec.each === undefined ? undefined : (valueAt(state, spec.each) ?? []);
    const children = spec.debate ? debateTasks(spec.debate) : units ? unitTasks(spec, units) : (spec.tasks ?? []);
    // A new round starts from the results of the last, which tell it what is still missing.
    const last = group.children.filter((id) => id.startsWith(`${group.id}/${group.round}/`));
    const tasks = nest(prefix, children).map((child) => ({
      ...child,
      repo: child.repo ?? spec.repo,
      after: child.after.length === 0 ? last : child.after,
    }));
    yield* addTasks(state, tasks, RUNTIME, group);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return yield* failTask(state, group, error.message);
  }
  yield { type: "RoundBegan", task: group.id };
}

/** The held work that the tasks pass on to whatever comes after them. */
export function carriedOn(state: State, ids: string[]): string[] {
  const passed = ids
    .map((id) => getTask(state, id))
    .flatMap(({ id, spec, status, carries, work }) =>
      isHeld(spec) && status === "completed" && work ? [...carries, id] : carries,
    );
  return [...new Set(passed)].filter((id) => !getTask(state, id).landed);
}

type Rename = (id: string) => string;

/** Gives tasks that name each other by short ids their full ones. */
export function nest(prefix: string, specs: TaskSpec[]): TaskSpec[] {
  const rename = scoped(prefix, specs);
  return specs.map((spec) => ({ ...renameReferences(spec, rename), id: prefix + spec.id }));
}

function scoped(prefix: string, siblings: TaskSpec[]): Rename {
  const ids = new Set(siblings.map(({ id }) => id));
  return (id) => (ids.has(id) || ids.has(id.split("/")[0] ?? "") ? prefix + id : id);
}

function renameReferences(spec: TaskSpec, rename: Rename): TaskSpec {
  const ownChild = scoped("/", spec.tasks ?? []);
  const inside: Rename = (id) => (ownChild(id) === id ? rename(id) : id);
  return {
    ...spec,
    after: spec.after.map(rename),
    when: spec.when && renameCondition(spec.when, rename),
    each: spec.each && renameReference(spec.each, rename),
    until: spec.until && renameCondition(spec.until, inside),
    tasks: spec.tasks?.map((child) => renameReferences(child, inside)),
  };
}

function renameReference(reference: string, rename: Rename): string {
  const [id, field] = splitReference(reference);
  return `${rename(id)}.${field}`;
}

function renameCondition(condition: Condition, rename: Rename): Condition {
  return Object.fromEntries(Object.entries(condition).map(([key, values]) => [renameReference(key, rename), values]));
}
