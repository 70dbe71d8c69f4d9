import { refuse } from "../../core/refusal.ts";
import { readSpec } from "./criteria.ts";
import type { Edit } from "./status.ts";
import { readTaskList, taskKey } from "./task-list.ts";

/**
 * The files that change when a task is ticked, by path. A criterion is ticked with the last of the tasks that link it.
 * `read` must keep the BOM and line ends, and must show the earlier ticks of the same commit.
 */
export async function tickIncrement(
  read: (path: string) => Promise<string | undefined>,
  folder: string,
  taskId: string,
): Promise<Record<string, string>> {
  const [tasksFile, specFile] = [`${folder}/tasks.md`, `${folder}/spec.md`];
  const [tasksText, specText = ""] = await Promise.all([read(tasksFile), read(specFile)]);
  const gone = `${taskId} cannot be ticked, because it is no longer in ${tasksFile}. Put it back.`;
  const { tasks } = readTaskList(tasksFile, tasksText ?? refuse(gone));
  const task = tasks.find(({ id }) => taskKey(id) === taskKey(taskId)) ?? refuse(gone);

  const awaited = new Set(tasks.flatMap((other) => (other !== task && other.status !== "done" ? other.criteria : [])));
  const { criteria } = readSpec(specFile, specText);
  const met = task.criteria.flatMap((id) => (awaited.has(id) ? [] : (criteria.get(id)?.tick ?? [])));
  return {
    ...(task.status !== "done" && canRewrite(tasksText ?? "") && { [tasksFile]: apply(tasksText ?? "", task.tick) }),
    ...(met.length > 0 && canRewrite(specText) && { [specFile]: apply(specText, met) }),
  };
}

/** Bytes that were not UTF-8 are lost in the text, and writing it back would change them. */
export function canRewrite(text: string): boolean {
  return !text.includes("\uFFFD");
}

export function apply(text: string, edits: Edit[]): string {
  let done = 0;
  const parts = edits
    .toSorted((a, b) => a.start - b.start)
    .map((edit) => {
      const part = text.slice(done, edit.start) + edit.text;
      done = edit.start + edit.length;
      return part;
    });
  return parts.join("") + text.slice(done);
}
