import { type ReactNode, useEffect, useLayoutEffect, useMemo, useRef, useState } from "react";
import { evidenceOf } from "../../src/views/words.ts";
import { criticalPath } from "../lib/critical-path.ts";
import { count } from "../lib/format.ts";
import { draw, NODE } from "../lib/layout.ts";
import { link } from "../lib/route.ts";
import { standing, type Team } from "../lib/team.ts";
import { Button } from "../parts/action.tsx";
import { Empty, Panel } from "../parts/panel.tsx";
import { Icon, toneOf } from "../parts/status.tsx";

/** A graph that would have to shrink below this to fit is scrolled instead. */
const LEGIBLE = 0.7;

export function TaskGraph({ team, item }: { team: Team; item?: string }): ReactNode {
  const { tasks, byId } = team;
  const around = byId.get(item ?? "")?.id;
  const [redrawn, setRedrawn] = useState(0);
  const [zoom, setZoom] = useState(1);
  const frame = useRef<HTMLDivElement>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: tasks keep their places until more are added
  const { width, height, nodes, edges } = useMemo(() => draw(tasks, around), [tasks.length, around, redrawn]);
  const fit = (): number => Math.min(1, (frame.current?.clientWidth ?? width) / width);
  // biome-ignore lint/correctness/useExhaustiveDependencies: the fit changes only with the width
  useLayoutEffect(() => setZoom(fit() >= LEGIBLE ? fit() : 1), [width]);
  useEffect(() => {
    const chosen = around && frame.current?.querySelector<HTMLElement>("[aria-current]");
    if (chosen) chosen.focus();
  }, [around]);
  if (tasks.length === 0) return <Empty>There are no tasks yet.</Empty>;

  const critical = criticalPath(tasks);
  const partial = nodes.length < tasks.length;
  const tools = (
    <>
      <span className="key critical wide-only">critical path</span>
      {partial && !around && <Button onClick={() => setRedrawn(redrawn + 1)}>Follow the work</Button>}
      <Button onClick={() => setZoom(zoom === 1 ? fit() : 1)}>{zoom === 1 ? "Fit" : "Full size"}</Button>
    </>
  );
  const title = `${partial ? `${nodes.length} of ` : ""}${count(tasks.length, "task")}`;
  return (
    <Panel title={partial ? `${title}, around ${around ?? "the work under way"}` : title} aside={tools}>
      <div className="graph" ref={frame}>
        <div style={{ width, height, zoom }}>
          <svg width={width} height={height} aria-hidden="true">
            {edges.map(({ from, to, path }) => (
              <path
                key={`${from} ${to}`}
                d={path}
                className={critical.has(from) && critical.has(to) ? "critical" : ""}
              />
            ))}
          </svg>
          {nodes.map(({ id, x, y }) => {
            const task = byId.get(id);
            if (!task) return null;
            const status = standing(team, task);
            return (
              <a
                key={id}
                className={`node ${toneOf(status)}`}
                href={link(team.team, "tasks", id)}
                title={task.do.slice(0, 300)}
                aria-current={id === around || undefined}
                style={{ left: x, top: y, ...NODE }}
              >
                <Icon status={status} />
                <span className="two-lines">
                  <b className="clip">{id}</b>
                  <small className="clip">{task.note || evidenceOf(task).join(", ") || task.role}</small>
                </span>
              </a>
            );
          })}
        </div>
      </div>
    </Panel>
  );
}
