import type { Condition } from "./plan.ts";
import type { State } from "./state.ts";

/** Splits `<task id>.<field>`. */
export function splitReference(reference: string): [task: string, field: string] {
  const dot = reference.lastIndexOf(".");
  return [reference.slice(0, dot), reference.slice(dot + 1)];
}

export function valueAt(state: State, reference: string): unknown {
  const [id, field] = splitReference(reference);
  const task = state.tasks.get(id);
  if (field === "status") return task?.status;
  if (field !== "findings") return task?.result?.[field];
  const tasks = task ? [task] : [];
  for (const each of tasks) tasks.push(...each.children.flatMap((child) => state.tasks.get(child) ?? []));
  return tasks.flatMap((each) => [...each.findings, ...(each.report?.findings ?? [])]);
}

export function holdsCondition(state: State, condition: Condition): boolean {
  return Object.entries(condition).every(([reference, allowed]) => {
    const value = valueAt(state, reference) ?? "none";
    const word = Array.isArray(value) ? (value.length > 0 ? "some" : "none") : String(value);
    return allowed.some((each) => String(each).toLowerCase() === word.toLowerCase());
  });
}
