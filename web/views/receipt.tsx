import { type ReactNode, useState } from "react";
import { evidenceOf, playerName, timeOf } from "../../src/views/words.ts";
import { address, get } from "../lib/api.ts";
import { costOf, shortCommit } from "../lib/format.ts";
import { link } from "../lib/route.ts";
import { standing, type Team } from "../lib/team.ts";
import { Button, useAction } from "../parts/action.tsx";
import { Facts, Panel, Table, usePage } from "../parts/panel.tsx";
import { Screenshots } from "../parts/screenshots.tsx";
import { Badge, Icon } from "../parts/status.tsx";
import { Decisions } from "./inbox.tsx";

export function Receipt({ team }: { team: Team }): ReactNode {
  const [shown, more] = usePage(team.tasks.filter(({ role, commit }) => role || commit));
  const [copiedAt, setCopiedAt] = useState<number>();
  const { problem, act } = useAction();
  async function copy(): Promise<void> {
    await navigator.clipboard.writeText(await get<string>(address([team.team, "receipt"])));
    setCopiedAt(team.activeAt);
  }
  const button = (
    <Button onClick={() => act(copy)}>{copiedAt === team.activeAt ? "Copied" : "Copy as Markdown"}</Button>
  );
  return (
    <>
      {problem}
      <Panel title="Receipt" aside={button}>
        {team.repos.map(({ name, base, tip, checks, tolerated }) => (
          <Facts
            key={name}
            facts={{
              Repository: team.repos.length > 1 && name,
              Flow: team.source,
              Commits: <code>{`${shortCommit(base)}..${shortCommit(tip)}`}</code>,
              Checks:
                checks.length > 0 ? (
                  <code>{checks.map(({ command }) => command).join("; ")}</code>
                ) : (
                  <Badge status="unchecked" />
                ),
              "Known to fail": tolerated.join(", "),
              "To verify": team.branch && <code>ropeteam verify {team.team}</code>,
            }}
          />
        ))}
        <Table columns={["Task", "Commit", "Gates", "Agent", ">Time", ">Cost"]}>
          {shown.map((task) => (
            <tr key={task.id}>
              <td>
                <a className="line" href={link(team.team, "tasks", task.id)}>
                  <Icon status={standing(team, task)} />
                  {task.id}
                </a>
              </td>
              <td>{task.commit && <code>{shortCommit(task.commit)}</code>}</td>
              <td className="long">
                {task.status === "completed" ? evidenceOf(task).join(", ") : <span className="muted">{task.note}</span>}
              </td>
              <td className="muted">{task.attempts > 0 && playerName(task)}</td>
              <td className="number">{timeOf(task)}</td>
              <td className="number">{costOf(task)}</td>
            </tr>
          ))}
        </Table>
        {more}
      </Panel>
      <Screenshots team={team.team} screenshots={team.tasks.flatMap(({ screenshots }) => screenshots)} />
      <Decisions team={team} />
    </>
  );
}
