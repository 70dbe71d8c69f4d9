import type { TaskSpec } from "./plan.ts";
import { refuse } from "./refusal.ts";

type Node = Pick<TaskSpec, "id" | "after">;

export function append<Key, Value>(map: Map<Key, Value[]>, key: Key, value: Value): void {
  const values = map.get(key);
  if (values) values.push(value);
  else map.set(key, [value]);
}

/** Puts dependencies first. Ids from outside the list are ignored, and a cycle is refused by name. */
export function inOrder<Item extends Node>(items: Item[]): Item[] {
  const byId = new Map(items.map((item) => [item.id, item]));
  const waiting = new Map<string, number>();
  const dependants = new Map<string, Item[]>();
  for (const item of items) {
    const inside = item.after.filter((id) => byId.has(id));
    waiting.set(item.id, inside.length);
    for (const id of inside) append(dependants, id, item);
  }
  const ordered = items.filter(({ id }) => waiting.get(id) === 0);
  for (const { id } of ordered) {
    for (const dependant of dependants.get(id) ?? []) {
      const left = (waiting.get(dependant.id) ?? 0) - 1;
      waiting.set(dependant.id, left);
      if (left === 0) ordered.push(dependant);
    }
  }
  if (ordered.length === items.length) return ordered;

  const stuck = (id: string): boolean => (waiting.get(id) ?? 0) > 0;
  const trail = new Set<string>();
  let id = items.find((item) => stuck(item.id))?.id;
  for (; id !== undefined && !trail.has(id); id = byId.get(id)?.after.find(stuck)) trail.add(id);
  const path = [...trail, id];
  const cycle = path.slice(path.indexOf(id)).join(" → ");
  return refuse(`These tasks wait for each other in a cycle: ${cycle}. Remove one of the dependencies.`);
}

/** The length of the longest chain that starts at each task. */
export function rankTasks(items: Node[]): Map<string, number> {
  const ranks = new Map<string, number>();
  for (const { id, after } of inOrder(items).reverse()) {
    const rank = ranks.get(id) ?? 1;
    ranks.set(id, rank);
    for (const earlier of after) ranks.set(earlier, Math.max(ranks.get(earlier) ?? 1, rank + 1));
  }
  return ranks;
}

/** Whether a walk from `start` along `next` comes to `goal`. */
export function reaches(start: string, goal: string, next: (id: string) => Iterable<string>): boolean {
  const seen = new Set([start]);
  for (const id of seen) {
    for (const neighbour of next(id)) {
      if (neighbour === goal) return true;
      seen.add(neighbour);
    }
  }
  return false;
}
