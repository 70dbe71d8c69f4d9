import type { ReactNode } from "react";
import type { Spend } from "../../src/core/spend.ts";
import { duration, playerName } from "../../src/views/words.ts";
import { compact, costOf, percent, tokensOf } from "../lib/format.ts";
import { link } from "../lib/route.ts";
import type { Team } from "../lib/team.ts";
import { Empty, Panel, Stat, Table, usePage } from "../parts/panel.tsx";
import { Meter } from "../parts/status.tsx";

interface Spender {
  name: string;
  agent?: string;
  model?: string;
  spend: Spend;
  cost: string;
}

export function Cost({ team }: { team: Team }): ReactNode {
  const { spend, limits, seconds } = team;
  return (
    <>
      <div className="stats">
        <Stat label={`Cost, of $${limits.usd.toLocaleString("en")}`} value={team.cost}>
          <Meter used={spend.usd} limit={limits.usd} />
        </Stat>
        <Stat label={`Tokens, of ${compact(limits.tokens)}`} value={tokensOf(spend)}>
          <Meter used={spend.tokens} limit={limits.tokens} />
        </Stat>
        <Stat label={`Turns, of ${compact(limits.turns)}`} value={spend.turns}>
          <Meter used={spend.turns} limit={limits.turns} />
        </Stat>
        <Stat label={`Time, of ${duration(limits.seconds)}`} value={duration(seconds)}>
          <Meter used={seconds} limit={limits.seconds} />
        </Stat>
      </div>
      <Spenders team={team} noun="Member" all={team.members} />
      <Spenders team={team} noun="Task" all={team.tasks.map((task) => ({ name: task.id, ...task }))} />
    </>
  );
}

function Spenders({ team, noun, all }: { team: Team; noun: "Member" | "Task"; all: Spender[] }): ReactNode {
  const unit = team.spend.usd > 0 ? "usd" : "tokens";
  const paid = all.filter(({ spend }) => spend.turns > 0).sort((one, other) => other.spend[unit] - one.spend[unit]);
  const [shown, more] = usePage(paid, 20);
  return (
    <Panel title={`By ${noun.toLowerCase()}`}>
      {paid.length === 0 ? (
        <Empty>Nothing has been spent.</Empty>
      ) : (
        <Table columns={[noun, ">Cost", "Share", "Agent", ">Turns", ">Tokens", ">Time"]}>
          {shown.map(({ name, spend, cost, ...player }) => (
            <tr key={name}>
              <td className="name">
                <a href={link(team.team, noun === "Task" ? "tasks" : "members", name)}>{name}</a>
              </td>
              <td className="number">{costOf({ spend, cost })}</td>
              <td className="long">
                <span className="bar">
                  <i className="active" style={{ width: percent(spend[unit], team.spend[unit]) }} />
                </span>
              </td>
              <td className="muted">{playerName(player)}</td>
              <td className="number">{spend.turns}</td>
              <td className="number">{tokensOf(spend)}</td>
              <td className="number">{duration(spend.seconds)}</td>
            </tr>
          ))}
        </Table>
      )}
      {more}
    </Panel>
  );
}
