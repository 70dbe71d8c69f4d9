import { type ReactNode, useState } from "react";
import { count } from "../lib/format.ts";
import type { Team } from "../lib/team.ts";
import { Empty, Panel } from "../parts/panel.tsx";
import { wordOf } from "../parts/status.tsx";
import { TaskRows } from "../parts/task-rows.tsx";
import { TaskPage } from "./task.tsx";

const STATUSES = ["pending", "in_progress", "completed", "failed", "skipped"];

export function Tasks({ team, item }: { team: Team; item?: string }): ReactNode {
  const [search, setSearch] = useState("");
  const [status, setStatus] = useState("");
  if (item !== undefined) {
    const task = team.byId.get(item);
    return task ? <TaskPage key={item} team={team} task={task} /> : <Empty>This team has no task "{item}".</Empty>;
  }
  const wanted = search.trim().toLowerCase();
  const found = team.tasks.filter(
    (task) =>
      (!status || task.status === status) &&
      (!wanted || [task.id, task.do, task.member, task.role].join(" ").toLowerCase().includes(wanted)),
  );
  const filters = (
    <>
      <input
        type="search"
        aria-label="Filter tasks"
        placeholder="Filter"
        value={search}
        onChange={(event) => setSearch(event.target.value)}
      />
      <select aria-label="Status" value={status} onChange={(event) => setStatus(event.target.value)}>
        <option value="">any status</option>
        {STATUSES.map((each) => (
          <option key={each} value={each}>
            {wordOf(each)}
          </option>
        ))}
      </select>
    </>
  );
  return (
    <Panel title={count(found.length, "task")} aside={filters}>
      {found.length === 0 && <Empty>{team.tasks.length > 0 ? "No task matches." : "There are no tasks yet."}</Empty>}
      <TaskRows team={team} tasks={found} />
    </Panel>
  );
}
