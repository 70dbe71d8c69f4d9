import type { ReactNode } from "react";
import { duration } from "../../src/views/words.ts";
import { address, post, useLive } from "../lib/api.ts";
import { dateTime, useNow } from "../lib/format.ts";
import { link } from "../lib/route.ts";
import { failures, type Team, updated } from "../lib/team.ts";
import { Button, useAction } from "../parts/action.tsx";
import { Problem } from "../parts/panel.tsx";
import { Badge } from "../parts/status.tsx";
import { Changes } from "./changes.tsx";
import { Cost } from "./cost.tsx";
import { Findings, findingsOf } from "./findings.tsx";
import { TaskGraph } from "./graph.tsx";
import { Inbox } from "./inbox.tsx";
import { Members } from "./members.tsx";
import { Overview } from "./overview.tsx";
import { Receipt } from "./receipt.tsx";
import { Tasks } from "./tasks.tsx";
import { Timeline } from "./timeline.tsx";

interface Tab {
  id: string;
  View(props: { team: Team; item?: string }): ReactNode;
  count?(team: Team): number;
}

const OVERVIEW: Tab = { id: "overview", View: Overview };
const TABS: Tab[] = [
  OVERVIEW,
  { id: "inbox", View: Inbox, count: (team) => team.questions.length + failures(team).length },
  { id: "tasks", View: Tasks, count: (team) => team.tasks.length },
  { id: "graph", View: TaskGraph },
  { id: "timeline", View: Timeline },
  { id: "members", View: Members, count: (team) => team.members.length },
  { id: "changes", View: Changes },
  { id: "findings", View: Findings, count: (team) => findingsOf(team).length },
  { id: "receipt", View: Receipt },
  { id: "cost", View: Cost },
];

/** On a phone, the tabs scroll sideways. */
function reveal(tab: HTMLElement | null): void {
  tab?.scrollIntoView({ block: "nearest", inline: "center" });
}

export function TeamPage({ name, tab, item }: { name: string; tab: string; item?: string }): ReactNode {
  const { value: team, problem } = useLive(address([name]), updated);
  const current = TABS.find(({ id }) => id === tab) ?? OVERVIEW;
  return (
    <>
      {team && (
        <div className="head">
          <div className="page">
            <Heading team={team} />
            <nav className="tabs" aria-label="Views">
              {TABS.map(({ id, count }) => {
                const amount = count?.(team) ?? 0;
                return (
                  <a
                    key={id}
                    href={link(name, id)}
                    aria-current={id === current.id ? "page" : undefined}
                    ref={id === current.id ? reveal : undefined}
                  >
                    {id}
                    {amount > 0 && <span className={id === "inbox" ? "badge attention" : "badge plain"}>{amount}</span>}
                  </a>
                );
              })}
            </nav>
          </div>
        </div>
      )}
      <main className="page stack">
        <Problem text={problem} />
        {team && <current.View team={team} item={item} />}
      </main>
    </>
  );
}

function Heading({ team }: { team: Team }): ReactNode {
  const { busy, problem, act } = useAction();
  const { conducted, status } = team;
  const sinceLastStep = useNow(team) - team.activeAt;
  const held = !conducted && status !== "complete";
  return (
    <div className="heading">
      <div className="line">
        <h1 className="grow" title={team.goal}>
          {team.goal || team.team}
        </h1>
        {conducted && (
          <Button disabled={busy} onClick={() => act(() => post([team.team, "stop"]))}>
            Stop
          </Button>
        )}
        {held && (
          <Button primary={status !== "failed"} disabled={busy} onClick={() => act(() => post([team.team, "resume"]))}>
            {status === "planned" ? "Start" : "Resume"}
          </Button>
        )}
      </div>
      <p className="line wrap muted">
        <Badge status={team.questions.length > 0 && status === "waiting" ? "needs you" : status} />
        {team.branch && <code>{team.branch}</code>}
        <span className="wide-only">{dateTime(team.startedAt)}</span>
        {status !== "planned" && (
          <span>worked {duration(team.seconds + (status === "running" ? sinceLastStep / 1000 : 0))}</span>
        )}
        {!team.sandbox && <span className="badge attention">no sandbox</span>}
      </p>
      {problem}
    </div>
  );
}
