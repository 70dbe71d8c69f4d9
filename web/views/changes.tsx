import type { ReactNode } from "react";
import type { Team } from "../lib/team.ts";
import { Diff } from "../parts/diff.tsx";
import { Empty } from "../parts/panel.tsx";

export function Changes({ team: { team, repos, branch } }: { team: Team }): ReactNode {
  if (!branch) return <Empty>This team only reports, and changes nothing.</Empty>;
  if (repos.every(({ base, tip }) => base === tip))
    return <Empty>Nothing has landed yet. Work that is in its gates shows on its task's page.</Empty>;
  return repos.map(({ name, base, tip }, repo) => (
    <Diff
      key={name}
      title={repos.length > 1 ? name : `Landed on ${branch}`}
      team={team}
      repo={repo}
      from={base}
      to={tip}
    />
  ));
}
