import { refuse } from "../core/refusal.ts";
import type { TeamFolder } from "./folders.ts";
import { operate } from "./operate.ts";
import { readTeam } from "./read.ts";

/** Reopens the task or, without one, every failed task. The team must then be conducted. */
export async function retryTasks(folder: TeamFolder, task?: string, guidance?: string): Promise<void> {
  const { tasks } = readTeam(folder);
  const failed = new Set(tasks.filter(({ status }) => status === "failed").map(({ id }) => id));
  const topmost = tasks.filter(({ id, parent }) => failed.has(id) && !failed.has(parent ?? "")).map(({ id }) => id);
  if (task === undefined && topmost.length === 0)
    refuse("No task of this team has failed. To go on with it, use `ropeteam resume`.");
  for (const each of task === undefined ? topmost : [task])
    await operate(folder, "retry_task", { task: each, guidance });
}
