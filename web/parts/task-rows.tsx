import { memo, type ReactNode } from "react";
import type { TimedTask } from "../../src/server/web/protocol.ts";
import { evidenceOf, timeOf } from "../../src/views/words.ts";
import { costOf } from "../lib/format.ts";
import { link } from "../lib/route.ts";
import { standing, type Team } from "../lib/team.ts";
import { usePage } from "./panel.tsx";
import { Icon } from "./status.tsx";

const TaskRow = memo(({ team, task, status }: { team: string; task: TimedTask; status: string }): ReactNode => {
  const note = task.note || evidenceOf(task).join(", ");
  return (
    <a className="row task-row" href={link(team, "tasks", task.id)}>
      <Icon status={status} />
      <span className="clip">
        <b>{task.id}</b> <span className="muted">{task.do.slice(0, 200)}</span>
      </span>
      <span className="clip note" title={note}>
        {note}
      </span>
      <span className="clip muted wide-only">{task.member ?? task.role}</span>
      <span className="number muted wide-only">{timeOf(task)}</span>
      <span className="number clip wide-only">{costOf(task)}</span>
    </a>
  );
});

export function TaskRows({ team, tasks, size }: { team: Team; tasks: TimedTask[]; size?: number }): ReactNode {
  const [shown, more] = usePage(tasks, size);
  return (
    <div className="rows">
      {shown.map((task) => (
        <TaskRow key={task.id} team={team.team} task={task} status={standing(team, task)} />
      ))}
      {more}
    </div>
  );
}
