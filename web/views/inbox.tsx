import type { ReactNode } from "react";
import { clockTime } from "../lib/format.ts";
import { link } from "../lib/route.ts";
import { failures, type Team } from "../lib/team.ts";
import { FailureCard } from "../parts/failure.tsx";
import { Fold } from "../parts/output.tsx";
import { Empty, Panel, usePage } from "../parts/panel.tsx";
import { QuestionCard } from "../parts/question.tsx";
import { Icon } from "../parts/status.tsx";

export function Inbox({ team }: { team: Team }): ReactNode {
  return (
    <>
      {team.questions.length + stuckCount(team) === 0 && (
        <Panel title="Needs you">
          <Empty>Nothing needs you.</Empty>
        </Panel>
      )}
      <Attention team={team} />
      <Decisions team={team} />
    </>
  );
}

/** Members that are interrupted, or stuck while their question is still with the lead. */
function stuckMembers({ members, questions }: Team): Team["members"] {
  return members.filter(
    ({ name, status, paused }) =>
      paused || (["stalled", "dead"].includes(status) && !questions.some(({ member }) => member === name)),
  );
}

export function stuckCount(team: Team): number {
  const blocking = team.findings.filter((finding) => finding.blocking && !team.branch);
  return (
    failures(team).length +
    stuckMembers(team).length +
    team.rateLimits.length +
    blocking.length +
    (team.hindrance ? 1 : 0)
  );
}

/** What needs the user, and what is stuck. Nothing if all is well. */
export function Attention({ team }: { team: Team }): ReactNode {
  const [questions, moreQuestions] = usePage(team.questions, 10);
  const [failed, moreFailed] = usePage(failures(team), 5);
  return (
    <>
      {!team.conducted && ["waiting", "stopped"].includes(team.status) && (
        <p className="notice attention">
          The team is not running. What you answer is kept, and it goes on when you resume it.
        </p>
      )}
      {questions.length > 0 && (
        <Panel title="Needs you">
          {questions.map((question) => (
            <QuestionCard key={question.id} team={team} question={question} />
          ))}
          {moreQuestions}
        </Panel>
      )}
      {stuckCount(team) > 0 && (
        <Panel title="Stuck">
          {failed.map((task) => (
            <FailureCard key={task.id} team={team} task={task} />
          ))}
          {moreFailed}
          {stuckMembers(team).map(({ name, status, paused }) => (
            <a key={name} className="row" href={link(team.team, "members", name)}>
              <Icon status={paused ? "interrupted" : status} />
              <span>
                <b>{name}</b> is{" "}
                {paused ? "interrupted, and goes on when you message it" : `${status}, and its lead has been asked`}.
              </span>
            </a>
          ))}
          {team.hindrance && (
            <p className="row">
              <Icon status="attention" />
              {team.hindrance}
            </p>
          )}
          {team.rateLimits.map(({ agent, until }) => (
            <p key={agent} className="row">
              <Icon status="attention" />
              <span>
                <b>{agent}</b> is rate-limited, and goes on by itself at {clockTime(until)}.
              </span>
            </p>
          ))}
          {!team.branch && team.findings.some(({ blocking }) => blocking) && (
            <a className="row" href={link(team.team, "findings")}>
              <Icon status="failed" />
              The team has reported findings that block.
            </a>
          )}
        </Panel>
      )}
    </>
  );
}

export function Decisions({ team }: { team: Team }): ReactNode {
  const [shown, more] = usePage(team.decisions.toReversed(), 20);
  return (
    shown.length > 0 && (
      <Panel title="Decisions">
        {shown.map(({ id, question, answer, by }) => (
          <Fold
            key={id}
            summary={
              <>
                <span className="grow clip">
                  <b>{answer}</b> <span className="muted">{question}</span>
                </span>
                <span className="muted">{`${id} · ${by === "user" ? "you" : by}`}</span>
              </>
            }
          >
            <div className="card">
              <p className="prose muted">{question}</p>
              <p className="prose">{answer}</p>
            </div>
          </Fold>
        ))}
        {more}
      </Panel>
    )
  );
}
