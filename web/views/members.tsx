import { type ReactNode, useState } from "react";
import type { MemberView } from "../../src/views/members.ts";
import { playerName } from "../../src/views/words.ts";
import { operate } from "../lib/api.ts";
import { costOf, count } from "../lib/format.ts";
import { link } from "../lib/route.ts";
import type { Team } from "../lib/team.ts";
import { Button, useAction, Words } from "../parts/action.tsx";
import { Conversation } from "../parts/conversation.tsx";
import { Empty, Panel, usePage } from "../parts/panel.tsx";
import { Badge, Icon } from "../parts/status.tsx";

export function Members({ team, item }: { team: Team; item?: string }): ReactNode {
  const [shown, more] = usePage(team.members);
  const member = item === undefined ? team.members[0] : team.members.find(({ name }) => name === item);
  if (!member) return <Empty>{item ? `This team has no member "${item}".` : "No member has joined yet."}</Empty>;
  return (
    <div className="columns roster">
      <Panel title={count(team.members.length, "member")}>
        <nav aria-label="Members">
          {shown.map(({ name, role, status, task, spend, cost }) => (
            <a key={name} className="row" href={link(team.team, "members", name)} aria-current={name === member.name}>
              <Icon status={status} />
              <span className="two-lines grow">
                <b className="clip">{name}</b>
                <small className="clip">{[role, task ?? status].join(" · ")}</small>
              </span>
              <small>{costOf({ spend, cost })}</small>
            </a>
          ))}
          {more}
        </nav>
      </Panel>
      <MemberPanel key={member.name} team={team.team} member={member} />
    </div>
  );
}

function MemberPanel({ team, member }: { team: string; member: MemberView }): ReactNode {
  const { name, status, task, unread, paused } = member;
  const [text, setText] = useState("");
  const { busy, problem, act } = useAction();
  const send = (): void => act(() => operate(team, "send_message", { to: name, text }).then(() => setText("")));
  const about = (
    <>
      <span className="muted clip wide-only">{playerName(member)}</span>
      {task && <a href={link(team, "tasks", task)}>{task}</a>}
      <Badge status={paused ? "interrupted" : status} />
    </>
  );
  return (
    <Panel title={name} aside={about}>
      <Conversation team={team} member={name} />
      <div className="card">
        <div className="controls">
          <Words hint={`Message ${name}`} value={text} onChange={setText} onEnter={send} />
          <Button primary disabled={busy || !text.trim()} onClick={send}>
            Send
          </Button>
          <Button
            disabled={busy || status !== "working"}
            onClick={() => act(() => operate(team, "interrupt", { member: name }))}
          >
            Interrupt
          </Button>
        </div>
        {unread > 0 && (
          <small>{`${count(unread, "message")} not read yet. It reads at its next tool call or turn.`}</small>
        )}
        {problem}
      </div>
    </Panel>
  );
}
