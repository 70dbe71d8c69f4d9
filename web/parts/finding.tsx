import type { ReactNode } from "react";
import type { Finding } from "../../src/core/task.ts";
import { link } from "../lib/route.ts";
import { Badge } from "./status.tsx";

export function FindingRow({ team, task, finding }: { team: string; task?: string; finding: Finding }): ReactNode {
  const { severity, title, file, line, detail, reviewer, status, again } = finding;
  return (
    <article className="row finding">
      <Badge status={severity} />
      <div className="grow">
        <h3 className="prose">{title}</h3>
        {detail && <p className="prose">{detail}</p>}
        <p className="line wrap muted">
          {file && <code>{line ? `${file}:${line}` : file}</code>}
          <span>by {reviewer}</span>
          {again && <span>raised again after a fix</span>}
          {task && <a href={link(team, "tasks", task)}>{task}</a>}
        </p>
      </div>
      <Badge status={status} />
    </article>
  );
}
