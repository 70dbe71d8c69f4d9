import type { Check } from "./plan.ts";
import type { State } from "./state.ts";
import type { Task } from "./task.ts";

export function hooksFor({ plan }: State, name: "TaskCompleted" | "TeammateIdle"): Check[] {
  return plan.hooks[name].map((command) => ({ name, command }));
}

/** The JSON that Claude Code gives these hooks, so that scripts written for it work unchanged. */
export function hookInput({ plan }: State, task: Task, event: "TaskCompleted" | "TeammateIdle"): string {
  const about = { task_id: task.id, task_subject: task.spec.do.split("\n")[0], task_description: task.spec.do };
  return JSON.stringify({
    session_id: plan.team,
    transcript_path: "",
    cwd: ".",
    permission_mode: "default",
    hook_event_name: event,
    ...(event === "TaskCompleted" ? about : {}),
    teammate_name: task.member,
    team_name: plan.team,
  });
}
