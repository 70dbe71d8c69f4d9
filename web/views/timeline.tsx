// biome-ignore-all lint/suspicious/noArrayIndexKey: spans are only ever appended
import { type ReactNode, useState } from "react";
import type { Phase, TimedTask } from "../../src/server/web/protocol.ts";
import { duration } from "../../src/views/words.ts";
import { criticalPath } from "../lib/critical-path.ts";
import { count, percent, useNow } from "../lib/format.ts";
import { link } from "../lib/route.ts";
import { standing, type Team } from "../lib/team.ts";
import { Empty, Panel, usePage } from "../parts/panel.tsx";
import { Icon } from "../parts/status.tsx";

const PHASES: Record<Phase, string> = {
  queued: "queued",
  working: "working",
  gates: "checks and review",
  landing: "landing",
  waiting: "waiting or stopped",
  group: "its tasks",
};
const ROWS = 60;
const STEPS = [0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600];

const startOf = ({ spans }: TimedTask): number => spans[0]?.from ?? 0;

/** A few round times, in seconds. */
function ticks(seconds: number): number[] {
  const step = STEPS.find((each) => seconds / each <= 6) ?? 3600 * Math.ceil(seconds / 6 / 3600);
  return Array.from({ length: Math.ceil((0.92 * seconds) / step) }, (_, n) => n * step);
}

function tickName(seconds: number): string {
  if (seconds >= 60 && seconds % 60 > 0) return `${seconds / 60} min`;
  return duration(seconds).replace(".0 ", " ");
}

export function Timeline({ team }: { team: Team }): ReactNode {
  const [onlyCritical, setOnlyCritical] = useState(team.tasks.length > ROWS);
  const now = useNow(team);
  const critical = criticalPath(team.tasks);
  const begun = team.tasks.filter(({ spans }) => spans.length > 0).sort((one, other) => startOf(one) - startOf(other));
  const [shown, more] = usePage(onlyCritical ? begun.filter(({ id }) => critical.has(id)) : begun, ROWS);
  if (!begun[0]) return <Empty>No task has begun yet.</Empty>;

  const start = startOf(begun[0]);
  const endOf = ({ spans }: TimedTask): number => spans.at(-1)?.to ?? now;
  const length = begun.reduce((end, task) => Math.max(end, endOf(task)), start + 1) - start;
  const phases = new Set(shown.flatMap(({ spans }) => spans.map(({ phase }) => phase)));
  const toggle = (
    <label className="line muted">
      <input type="checkbox" checked={onlyCritical} onChange={(event) => setOnlyCritical(event.target.checked)} />
      Critical path only ({count(critical.size, "task")})
    </label>
  );
  return (
    <Panel title={duration(length / 1000)} aside={toggle}>
      <div className="row lane axis">
        <span />
        <span className="track">
          {ticks(length / 1000).map((seconds) => (
            <small key={seconds} style={{ left: percent(seconds * 1000, length) }}>
              {tickName(seconds)}
            </small>
          ))}
        </span>
      </div>
      {shown.map((task) => (
        <a
          key={task.id}
          className={critical.has(task.id) ? "row lane critical" : "row lane"}
          href={link(team.team, "tasks", task.id)}
        >
          <span className="line">
            <Icon status={standing(team, task)} />
            <span className="clip">{task.id}</span>
          </span>
          <span className="track">
            {task.spans.map(({ phase, from, to = now }, n) => (
              <i
                key={n}
                className={phase}
                title={`${PHASES[phase]}: ${duration((to - from) / 1000)}`}
                style={{ left: percent(from - start, length), width: percent(to - from, length) }}
              />
            ))}
          </span>
          <span className="number muted">{duration((endOf(task) - startOf(task)) / 1000)}</span>
        </a>
      ))}
      {more}
      <footer className="row wrap">
        <span className="key critical">critical path</span>
        {Object.entries(PHASES).map(
          ([phase, name]) =>
            phases.has(phase as Phase) && (
              <span key={phase} className={`key ${phase}`}>
                {name}
              </span>
            ),
        )}
      </footer>
    </Panel>
  );
}
