import type { ReactNode } from "react";
import { SEVERITIES } from "../../src/core/findings.ts";
import type { Finding } from "../../src/core/task.ts";
import { count } from "../lib/format.ts";
import type { Team } from "../lib/team.ts";
import { FindingRow } from "../parts/finding.tsx";
import { Empty, Panel, usePage } from "../parts/panel.tsx";

export function findingsOf({ tasks, findings }: Team): { task?: string; finding: Finding }[] {
  return [
    ...findings.map((finding) => ({ finding })),
    ...tasks.flatMap(({ id, findings: raised }) => raised.map((finding) => ({ task: id, finding }))),
  ];
}

/** The open first, and the worst of those first. */
const rank = ({ status, severity }: Finding): number =>
  ["open", "deferred", "closed"].indexOf(status) * SEVERITIES.length + SEVERITIES.indexOf(severity);

export function Findings({ team }: { team: Team }): ReactNode {
  const all = findingsOf(team).sort((one, other) => rank(one.finding) - rank(other.finding));
  const [shown, more] = usePage(all);
  if (all.length === 0) return <Empty>No reviewer has raised a finding.</Empty>;
  const open = all.filter(({ finding }) => finding.status === "open").length;
  return (
    <Panel title={count(all.length, "finding")} aside={<span className="muted">{open} open</span>}>
      {shown.map((each) => (
        <FindingRow key={`${each.task} ${each.finding.id}`} team={team.team} {...each} />
      ))}
      {more}
    </Panel>
  );
}
