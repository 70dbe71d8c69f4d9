import type { ReactNode } from "react";
import type { TeamSummary } from "../../src/server/web/protocol.ts";
import { address, useLive } from "../lib/api.ts";
import { count, dateTime } from "../lib/format.ts";
import { link } from "../lib/route.ts";
import { Empty, Panel, Problem } from "../parts/panel.tsx";
import { Badge, Icon, progressText, TaskBar } from "../parts/status.tsx";

const latest = (_: unknown, teams: TeamSummary[]): TeamSummary[] => teams;

export function Teams(): ReactNode {
  const { value: teams, problem } = useLive(address([]), latest);
  return (
    <main className="page stack">
      <h1>Teams</h1>
      <Problem text={problem} />
      {teams && (
        <Panel title={count(teams.length, "team")}>
          {teams.length === 0 && (
            <Empty>
              This project has no teams. Start one with <code>ropeteam run "&lt;goal&gt;"</code>, and it shows here.
            </Empty>
          )}
          {teams.map((team) => (
            <TeamRow key={team.team} team={team} />
          ))}
        </Panel>
      )}
    </main>
  );
}

function TeamRow({ team }: { team: TeamSummary }): ReactNode {
  const status = "problem" in team ? "unreadable" : team.questions > 0 ? "needs you" : team.status;
  return (
    <a className="row team-row" href={link(team.team)}>
      <Icon status={status} />
      <span className="two-lines">
        <b className="clip">{team.team}</b>
        <span className="muted clip">{"problem" in team ? team.problem : team.goal}</span>
      </span>
      <Badge status={status} />
      {"tasks" in team && (
        <>
          <span className="two-lines wide-only">
            <span className="muted">{progressText(team.tasks)} tasks</span>
            <TaskBar counts={team.tasks} />
          </span>
          <span className="number wide-only">{team.cost}</span>
          <span className="number muted wide-only">{dateTime(team.startedAt)}</span>
        </>
      )}
    </a>
  );
}
