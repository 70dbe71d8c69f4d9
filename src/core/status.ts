import { blocks, mergedFindings } from "./findings.ts";
import type { Job } from "./jobs.ts";
import { USER } from "./member.ts";
import { hasQuestion } from "./questions.ts";
import type { State, TeamStatus } from "./state.ts";
import { isHeld, type Task } from "./task.ts";

export function teamStatus(state: State): TeamStatus {
  if (state.rest) return state.rest;
  const held = (job: Job): boolean =>
    job.kind === "turn" && hasQuestion(state, ({ kind, member }) => kind === "permission" && member === job.member);
  if (!state.jobs.values().every(held)) return "running";
  if (waitsForProvider(state)) return "running";
  if (hasQuestion(state, ({ to }) => to === USER)) return "waiting";
  if (state.onDuty.values().some(({ paused }) => paused)) return "waiting";
  if (state.unfinished > 0 || strandedTasks(state).length > 0) return "failed";
  const objections = !state.plan.branch && mergedFindings(state).some((finding) => blocks(state, finding));
  return objections ? "failed" : "complete";
}

export function waitsForProvider({ waits, wakeful, lanes }: State): boolean {
  return waits.size > 0 && (wakeful.size > 0 || lanes.size > 0);
}

/** Held work that nothing has landed. */
export function strandedTasks(state: State): Task[] {
  return [...state.tasks.values()].filter(
    (task) => isHeld(task.spec) && task.status === "completed" && task.work && !task.landed,
  );
}
