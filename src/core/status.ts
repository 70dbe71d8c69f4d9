import { blocks, mergedFindings } from "./findings.ts";
import { USER } from "./member.ts";
import type { State, TeamStatus } from "./state.ts";
import { isHeld, type Task } from "./task.ts";

export function teamStatus(state: State): TeamStatus {
  if (state.rest) return state.rest;
  if (state.jobs.size > 0) return "running";
  const hasWork = state.wakeful.size > 0 || state.lanes.size > 0;
  if (state.waits.size > 0 && hasWork) return "running";
  if (state.questions.values().some(({ to }) => to === USER)) return "waiting";
  if (state.onDuty.values().some(({ paused }) => paused)) return "waiting";
  if (state.unfinished > 0 || strandedTasks(state).length > 0) return "failed";
  const objections = !state.plan.branch && mergedFindings(state).some((finding) => blocks(state, finding));
  return objections ? "failed" : "complete";
}

/** Held work that nothing has landed. */
export function strandedTasks(state: State): Task[] {
  return [...state.tasks.values()].filter(
    (task) => isHeld(task.spec) && task.status === "completed" && task.work && !task.landed,
  );
}
