// biome-ignore-all lint/suspicious/noArrayIndexKey: setbacks and notes are only ever appended
import type { ReactNode } from "react";
import type { TimedTask } from "../../src/server/web/protocol.ts";
import { duration, evidenceOf, playerName, timeOf } from "../../src/views/words.ts";
import { costOf, shortCommit } from "../lib/format.ts";
import { link } from "../lib/route.ts";
import { standing, type Team } from "../lib/team.ts";
import { Diff } from "../parts/diff.tsx";
import { TaskActions } from "../parts/failure.tsx";
import { FindingRow } from "../parts/finding.tsx";
import { Fold, Output } from "../parts/output.tsx";
import { Facts, Panel } from "../parts/panel.tsx";
import { QuestionCard } from "../parts/question.tsx";
import { Screenshots } from "../parts/screenshots.tsx";
import { Badge, Icon, toneOf, wordOf } from "../parts/status.tsx";
import { TaskRows } from "../parts/task-rows.tsx";

export function TaskPage({ team, task }: { team: Team; task: TimedTask }): ReactNode {
  const { id, diff, status } = task;
  const related = {
    "Its tasks": team.tasks.filter(({ parent }) => parent === id),
    "Comes after": task.blockedBy.flatMap((each) => team.byId.get(each) ?? []),
  };
  return (
    <div className="columns">
      <div className="stack">
        <Panel title={id} aside={<Badge status={standing(team, task)} />}>
          <div className="card">
            <p className="prose tall">{task.do}</p>
            {task.note && <p className="prose muted">{task.note}</p>}
            {status !== "completed" && status !== "skipped" && <TaskActions team={team} task={task} />}
          </div>
          {team.questions.map((each) => each.task === id && <QuestionCard key={each.id} team={team} question={each} />)}
        </Panel>
        <Report task={task} />
        <Gates task={task} />
        <Screenshots team={team.team} screenshots={task.screenshots} />
        {task.findings.length > 0 && (
          <Panel title="Findings">
            {task.findings.map((finding) => (
              <FindingRow key={finding.id} team={team.team} finding={finding} />
            ))}
          </Panel>
        )}
        {diff && task.files.length > 0 && (
          <Diff
            title="Changes"
            team={team.team}
            {...diff}
            repo={team.repos.findIndex(({ name }) => name === diff.repo)}
          />
        )}
        {Object.entries(related).map(
          ([title, tasks]) =>
            tasks.length > 0 && (
              <Panel key={title} title={title}>
                <TaskRows team={team} tasks={tasks} size={20} />
              </Panel>
            ),
        )}
      </div>
      <Panel title="Details" aside={<a href={link(team.team, "graph", id)}>Show in the graph</a>}>
        <Facts
          facts={{
            Member: task.member && <a href={link(team.team, "members", task.member)}>{task.member}</a>,
            Role: task.role,
            Agent: playerName(task),
            "Part of": task.parent && <a href={link(team.team, "tasks", task.parent)}>{task.parent}</a>,
            Steps: task.steps?.join(" → "),
            Owns: task.owns && <code>{task.owns.join(", ")}</code>,
            Gates: task.gates.join(", "),
            Evidence: evidenceOf(task).join(", "),
            Commit: task.commit && <code>{shortCommit(task.commit)}</code>,
            "Not landed": task.dropped.join(", "),
            Attempts: task.attempts,
            Time: timeOf(task),
            Cost: costOf(task),
          }}
        />
      </Panel>
    </div>
  );
}

function Report({ task: { summary, result, notes } }: { task: TimedTask }): ReactNode {
  const hasResult = Object.keys(result ?? {}).length > 0;
  return (
    (summary || hasResult || notes.length > 0) && (
      <Panel title="Report">
        {summary && <p className="card prose">{summary}</p>}
        {notes.map(({ by, text }, n) => (
          <p key={n} className="card prose">{`Note by ${by}: ${text}`}</p>
        ))}
        {hasResult && (
          <Fold summary="Result">
            <Output text={JSON.stringify(result, null, 2)} />
          </Fold>
        )}
      </Panel>
    )
  );
}

function Gates({ task: { checks, reviews, setbacks, status: outcome } }: { task: TimedTask }): ReactNode {
  const summary = (status: string, name: string, detail: ReactNode, aside: string): ReactNode => (
    <>
      <Icon status={status} />
      <span className="grow clip">
        <b>{name}</b> <span className="muted">{detail}</span>
      </span>
      <span className="muted number">{aside}</span>
    </>
  );
  return (
    <>
      {checks.length + reviews.length > 0 && (
        <Panel title="Gates">
          {checks.map(({ name, command, verdict, output, ms }) => (
            <Fold
              key={name}
              open={toneOf(verdict) === "bad"}
              summary={summary(verdict, name, <code>{command}</code>, `${wordOf(verdict)} · ${duration(ms / 1000)}`)}
            >
              <Output text={output} />
            </Fold>
          ))}
          {reviews.map(({ role, approved, summary: said }) => {
            const verdict = approved ? "approved" : "objected";
            return (
              <Fold key={role} summary={summary(verdict, role, said, verdict)}>
                <p className="card prose">{said}</p>
              </Fold>
            );
          })}
        </Panel>
      )}
      {setbacks.length > 0 && (
        <Panel title="Setbacks">
          {setbacks.map(({ kind, title, detail, advice }, n) => (
            <Fold
              key={n}
              open={outcome !== "completed" && n === setbacks.length - 1}
              summary={summary(kind === "guidance" ? kind : "failed", title, "", kind)}
            >
              <Output text={`${detail.trim()}\n\n${advice}`} />
            </Fold>
          ))}
        </Panel>
      )}
    </>
  );
}
