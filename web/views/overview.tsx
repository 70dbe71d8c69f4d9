import { memo, type ReactNode } from "react";
import type { Happening } from "../../src/server/web/protocol.ts";
import { clockTime, count, tokensOf } from "../lib/format.ts";
import { link } from "../lib/route.ts";
import { failures, type Team } from "../lib/team.ts";
import { Empty, Panel, Stat, usePage } from "../parts/panel.tsx";
import { Badge, type Counts, Icon, Meter, progressText, TaskBar } from "../parts/status.tsx";
import { TaskRows } from "../parts/task-rows.tsx";
import { Attention, stuckCount } from "./inbox.tsx";

export function Overview({ team }: { team: Team }): ReactNode {
  const { questions, members, spend, limits } = team;
  const byStatus = Object.groupBy(team.tasks, ({ status }) => status);
  const { in_progress: active = [], pending = [], completed = [] } = byStatus;
  const counts: Counts = Object.fromEntries(Object.entries(byStatus).map(([status, { length }]) => [status, length]));
  const lists = {
    "In progress": active,
    "Not started": pending,
    Completed: completed.toSorted((one, other) => (other.finishedAt ?? 0) - (one.finishedAt ?? 0)),
  };
  const stuck = stuckCount(team);
  const [failed] = failures(team);
  const working = members.filter(({ status }) => status === "working").length;
  return (
    <>
      <div className="stats">
        <Stat label="Needs you" value={questions.length} tone={questions.length > 0 ? "attention" : undefined}>
          <small className="clip">{questions[0]?.text ?? "No open questions"}</small>
        </Stat>
        <Stat label="Stuck" value={stuck} tone={stuck > 0 ? "bad" : undefined}>
          <small className="clip">
            {failed ? `${failed.id}: ${failed.note}` : `${working} of ${count(members.length, "member")} working`}
          </small>
        </Stat>
        <Stat label="Tasks done" value={progressText(counts)}>
          <TaskBar counts={counts} />
        </Stat>
        <Stat label={`Cost, of $${limits.usd.toLocaleString("en")}`} value={team.cost}>
          {spend.usd > 0 ? <Meter used={spend.usd} limit={limits.usd} /> : <small>Tokens: {tokensOf(spend)}</small>}
        </Stat>
      </div>
      <div className="columns">
        <div className="stack">
          <Outcome team={team} />
          <Attention team={team} />
          {Object.entries(lists).map(
            ([title, tasks]) =>
              tasks.length > 0 && (
                <Panel key={title} title={title} aside={<span className="muted">{tasks.length}</span>}>
                  <TaskRows team={team} tasks={tasks} size={tasks === active ? 16 : 6} />
                </Panel>
              ),
          )}
          {team.tasks.length === 0 && (
            <Panel title="Tasks">
              <Empty>The lead has added no tasks yet.</Empty>
            </Panel>
          )}
          {team.warnings.map((warning) => (
            <p key={warning} className="notice attention">
              {warning}
            </p>
          ))}
        </div>
        <div className="stack">
          <Workers workers={team.workers} />
          <Activity happenings={team.happenings} />
        </div>
      </div>
    </>
  );
}

function Outcome({ team }: { team: Team }): ReactNode {
  const { debate, status, branch } = team;
  const landed = team.repos.some(({ base, tip }) => base !== tip);
  return (
    <>
      {debate && <p className="notice plain">{`The debate's outcome: ${debate.outcome}. ${debate.choice ?? ""}`}</p>}
      {status === "complete" && branch && landed && (
        <p className="notice good">
          The work is on <code>{branch}</code>. Read the <a href={link(team.team, "changes")}>changes</a> and the{" "}
          <a href={link(team.team, "receipt")}>receipt</a>, then take it with <code>ropeteam merge {team.team}</code>.
        </p>
      )}
    </>
  );
}

function Workers({ workers }: Pick<Team, "workers">): ReactNode {
  return (
    workers.length > 0 && (
      <Panel title="Workers">
        {workers.map(({ name, status, busy, slots, agents }) => (
          <p key={name} className="row">
            <span className="grow clip">
              <b>{name}</b> <span className="muted">{agents.join(", ")}</span>
            </span>
            <span className="muted number">{`${busy} of ${slots} busy`}</span>
            <Badge status={status} />
          </p>
        ))}
      </Panel>
    )
  );
}

const Entry = memo(
  ({ happening: { tone, subject, text, at } }: { happening: Happening }): ReactNode => (
    <li>
      <Icon status={tone} />
      <span className="grow">
        <b>{subject}</b> {text}
      </span>
      <time className="muted">{clockTime(at)}</time>
    </li>
  ),
);

function Activity({ happenings }: { happenings: Happening[] }): ReactNode {
  const [shown, more] = usePage(happenings, 16);
  return (
    <Panel title="Activity">
      {shown.length === 0 ? (
        <Empty>Nothing has happened yet.</Empty>
      ) : (
        <ol className="activity">
          {shown.map((happening) => (
            <Entry key={happening.n} happening={happening} />
          ))}
        </ol>
      )}
      {more}
    </Panel>
  );
}
