import { refuse } from "../../core/refusal.ts";
import { type ListedTask, TASK_ID, taskKey } from "./task-list.ts";

export interface Step {
  task: ListedTask;
  /** The tasks that it names. */
  needs: ListedTask[];
  /** It names no dependencies, or some that are not tasks ("Phase 2", "all of the above"), so it keeps its place. */
  inOrder: boolean;
}

const REFERENCE = new RegExp(
  `\\b(T-?\\d+(?=[-–]T)|${TASK_ID.source})(?:\\s?(?:through|thru|to|\\.{2,3}|…|–|-)\\s?(${TASK_ID.source}|\\d+\\b))?`,
  "g",
);

/** A range names many tasks in a few bytes. */
const MOST_EDGES = 200_000;

/** The tasks in file order, except that each comes after those that it names. */
export function orderTasks(file: string, tasks: ListedTask[]): Step[] {
  const places = new Map(tasks.map((task, place) => [taskKey(task.id), place]));
  let edges = 0;
  const steps = tasks.map((task) => {
    const step = readStep(file, task, tasks, places);
    edges += step.needs.length;
    if (edges > MOST_EDGES)
      refuse(
        `${file}:${task.line}: There are over ${MOST_EDGES} dependencies. Write "All previous tasks" for a long range.`,
      );
    return step;
  });
  const ordered = new Map<ListedTask, Step>();
  const missing = new Map(steps.map((step) => [step, step.needs.length]));
  const dependants = Map.groupBy(
    steps.flatMap((step) => step.needs.map((need) => ({ need, step }))),
    ({ need }) => need,
  );
  for (const step of steps) {
    const ready = missing.get(step) === 0 ? [step] : [];
    for (const next of ready) {
      ordered.set(next.task, next);
      for (const { step: waiter } of dependants.get(next.task) ?? []) {
        missing.set(waiter, (missing.get(waiter) ?? 0) - 1);
        if (missing.get(waiter) === 0 && waiter.task.line < step.task.line) ready.push(waiter);
      }
    }
  }
  const stuck = tasks.filter((task) => !ordered.has(task));
  if (stuck[0]) {
    const ids = stuck.slice(0, 10).map(({ id }) => id);
    refuse(`${file}:${stuck[0].line}: ${ids.join(", ")} wait for each other in a cycle. Remove one dependency.`);
  }
  return [...ordered.values()];
}

function readStep(file: string, task: ListedTask, tasks: ListedTask[], places: Map<string, number>): Step {
  const written = (task.dependsOn ?? "").trim();
  if (/^\W{0,4}(?:none|n\/a|no dependencies)\b|^[-–—]$/i.test(written)) return { task, needs: [], inOrder: false };
  // Remarks name tasks too: "T-002 (can overlap T-003)". Parentheses that follow nothing are no remark.
  const text = written
    .replace(/(^[-*+ ]{0,8}|, ?)\((?=T-?\d)([^()]*)\)/gim, "$1$2")
    .replace(/\([^()]*\)/g, "")
    .replace(/\b(?:parallel|before|blocks|unblocks|independent|not)\b.*/gi, "")
    .replace(/\bt(?=-?\d)/g, "T");
  const needs = new Set<ListedTask>();
  const open = task.status === "open";
  for (const [, first = "", last] of text.matchAll(REFERENCE)) {
    const place = (id: string): number | undefined => places.get(taskKey(id.replace(/^\d/, "T$&")));
    const [from, to] = [place(first), place(last ?? first)];
    if (from !== undefined && to !== undefined) {
      for (const need of tasks.slice(Math.min(from, to), Math.max(from, to) + 1)) needs.add(need);
    } else if (open) {
      const unknown = from === undefined ? first : last;
      refuse(
        `${file}:${task.line}: ${task.id} depends on ${unknown}, which is no task of this file. Correct or remove it.`,
      );
    }
  }
  return {
    task,
    needs: [...needs].filter((need) => need !== task && (open || need.line < task.line)),
    inOrder: needs.size === 0 || /\b(?:all|phase|previous|above|everything)\b/i.test(text),
  };
}

/** Past this, a parallel group waits for its own first task, so that edges do not multiply. */
const WIDEST_JOIN = 50;

/** What each step waits for. A step that is `alone` overlaps no other. */
export function linkSteps(steps: Step[], alone: (task: ListedTask) => boolean): Map<ListedTask, string[]> {
  const links = new Map<ListedTask, string[]>();
  /** The tasks that nothing waits for yet. */
  const ends = new Set<ListedTask>();
  let group: { at: number; base: ListedTask[] } | undefined;
  let barrier: ListedTask[] = [];
  let previous: ListedTask[] = [];
  for (const { task, needs, inOrder } of steps) {
    const open = task.status === "open";
    const parallelIn = alone(task) ? undefined : task.parallelIn;
    if (group?.at !== parallelIn) group = undefined;
    let before: ListedTask[];
    if (!open) before = inOrder && parallelIn === undefined ? previous : [];
    else if (inOrder || alone(task)) before = group?.base ?? [...ends];
    else before = barrier;
    if (parallelIn !== undefined) group ??= { at: parallelIn, base: ends.size > WIDEST_JOIN ? [task] : [...ends] };

    const after = new Set([...needs, ...before]);
    links.set(
      task,
      [...after].map(({ id }) => id),
    );
    // A finished task waits for nothing, so it cannot stand in for an open one.
    for (const other of after) if (open || other.status !== "open") ends.delete(other);
    ends.add(task);
    previous = [task];
    if (alone(task)) barrier = [task];
  }
  return links;
}
