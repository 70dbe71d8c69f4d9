import { type ReactNode, useState } from "react";
import type { TimedTask } from "../../src/server/web/protocol.ts";
import { operate, post } from "../lib/api.ts";
import { count } from "../lib/format.ts";
import { link } from "../lib/route.ts";
import type { Team } from "../lib/team.ts";
import { Button, useAction, Words } from "./action.tsx";
import { Output } from "./output.tsx";
import { Icon } from "./status.tsx";

export function TaskActions({ team, task }: { team: Team; task: TimedTask }): ReactNode {
  const [words, setWords] = useState("");
  const { busy, problem, act } = useAction();
  const failed = task.status === "failed";
  async function retry(): Promise<void> {
    await operate(team.team, "retry_task", { task: task.id, guidance: words });
    await post([team.team, "resume"]);
  }
  function skip(): void {
    if (!confirm(`Skip ${task.id}? Its work does not land, and the tasks after it go on without it.`)) return;
    act(() => operate(team.team, "skip_task", { task: task.id, reason: words.trim() || "Skipped by the user" }));
  }
  return (
    <>
      <div className="controls">
        <Words hint={failed ? "Guidance for a retry" : "Why it is not needed"} value={words} onChange={setWords} />
        {failed && (
          <Button primary disabled={busy} onClick={() => act(retry)}>
            Retry
          </Button>
        )}
        <Button disabled={busy} onClick={skip}>
          Skip
        </Button>
      </div>
      {problem}
    </>
  );
}

function heldUpBy({ tasks }: Team, id: string): number {
  const held = new Set([id]);
  const waits = tasks.flatMap((task) => (task.status === "pending" ? task.blockedBy.map((on) => ({ on, task })) : []));
  const waiting = Map.groupBy(waits, ({ on }) => on);
  for (const each of held) for (const { task } of waiting.get(each) ?? []) held.add(task.id);
  return held.size - 1;
}

export function FailureCard({ team, task }: { team: Team; task: TimedTask }): ReactNode {
  const detail = task.setbacks.at(-1)?.detail;
  const held = heldUpBy(team, task.id);
  return (
    <article className="card" aria-label={`Failed task ${task.id}`}>
      <div className="line wrap">
        <Icon status="failed" />
        <h3 className="grow">
          <a href={link(team.team, "tasks", task.id)}>{task.id}</a> failed
        </h3>
        <span className="muted">
          {count(task.attempts, "attempt")}
          {held > 0 && ` · holds up ${count(held, "task")}`}
        </span>
      </div>
      <p className="prose tall">{task.note}</p>
      {detail && <Output text={detail} />}
      <TaskActions team={team} task={task} />
    </article>
  );
}
