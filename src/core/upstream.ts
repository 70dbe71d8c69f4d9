import { splitReference } from "./conditions.ts";
import { getTask, lineage } from "./lookup.ts";
import type { State } from "./state.ts";
import { isGroup, type Task } from "./task.ts";

/**
 * The tasks whose results this one builds on. A skipped task or a question is looked through, to what it came after,
 * and a group stands for its children.
 */
export function upstreamOf(state: State, task: Task): Task[] {
  const ids = new Set(lineage(state, task).flatMap((each) => [...each.spec.after, ...lastVerdicts(each)]));
  const found: Task[] = [];
  for (const id of ids) {
    const each = getTask(state, id);
    const silent = each.status === "skipped" || (each.spec.role === undefined && !isGroup(each.spec));
    const behind = silent ? each.spec.after : isGroup(each.spec) && !each.spec.debate ? each.children : [];
    for (const other of behind) ids.add(other);
    if (each.status === "completed" && (each.report || each.outcome)) found.push(each);
  }
  return found;
}

/** The tasks that found a repeating group's last round wanting. Every task of the next round needs to hear them. */
function lastVerdicts({ id, spec, round, children }: Task): string[] {
  const judges = Object.keys(spec.until ?? {}).map((key) => `${id}/${round - 1}/${splitReference(key)[0]}`);
  return judges.filter((judge) => children.includes(judge));
}
