import type { Plan } from "../core/plan.ts";
import type { Checkout } from "../workspace/checkout.ts";
import { allTasks } from "./draft.ts";

const MOST_TASKS = 15;
const MOST_MEMBERS = 6;
const MOST_WORKERS: Record<string, number> = { mesh: 7, "hub-and-spoke": 15 };
const FILES_NAMED = 10;

/** What the user should weigh before approving the plan. None of it stops a team. */
export function advise(plan: Plan, { uncommitted }: Checkout): string[] {
  const { tasks, members, squads, repos } = plan;
  const advice: string[] = [];
  if (uncommitted.length > 0 && plan.branch && !repos[0]?.uncommitted) {
    const more = uncommitted.length > FILES_NAMED ? ` and ${uncommitted.length - FILES_NAMED} more` : "";
    const files = uncommitted.slice(0, FILES_NAMED).join(", ") + more;
    advice.push(
      `The team starts from HEAD, without your uncommitted files: ${files}. --include-uncommitted brings them along.`,
    );
  }
  for (const { id, role = "", owns } of allTasks(tasks)) {
    if (!owns?.length || plan.roles[role]?.writes !== "nothing") continue;
    advice.push(
      `"${id}" owns files, but its role "${role}" lands nothing. Give the role Write and Edit, or "writes: code".`,
    );
  }
  if (isChain(plan)) advice.push("This graph is a chain, so nothing runs in parallel. One agent may do, for less.");
  const open = tasks.filter((task) => !task.done).length;
  if (open > MOST_TASKS)
    advice.push(`${open} tasks is a lot for one team. Several smaller ones are easier to steer and review.`);
  if (members.length > MOST_MEMBERS)
    advice.push(`${members.length} members is a large team. Three or four usually cost less and do as well.`);
  for (const { name, topology, workers } of squads) {
    const most = MOST_WORKERS[topology];
    if (most && workers.length > most)
      advice.push(`The squad "${name}" is large for a ${topology}. Split it, or keep it to ${most}.`);
  }
  return advice;
}

/** Several plain tasks, each of which waits for the one before. */
function isChain({ tasks }: Plan): boolean {
  if (tasks.some((task) => task.tasks || task.each || task.debate)) return false;
  if (tasks.filter((task) => task.role && !task.done).length < 2) return false;
  return tasks.slice(1).every((task, index) => task.after.includes(tasks[index]?.id ?? ""));
}
