import type { Entry } from "../core/plan.ts";
import type { State } from "../core/state.ts";
import {
  appendTeamIndex,
  TEAM_INDEX_FILE,
  type TeamDocs,
  taskArtifact,
  teamReadme,
} from "../formats/notes/team-docs.ts";
import { dateOf, landedPaths } from "./facts.ts";
import type { Read } from "./records.ts";

/** The team's folder in `docs/teams`: a README, a file for each analysis task, and its row in the index. */
export async function teamDocuments(
  state: State,
  entry: Extract<Entry, { kind: "team-index" }>,
  read: Read,
): Promise<Record<string, string>> {
  const folder = entry.folder.replace(/\/$/, "");
  const team = folder.slice(folder.lastIndexOf("/") + 1);
  const date = dateOf(state);
  const reported = [...state.tasks.values()].filter(({ report, status }) => report && status === "completed");
  const written = landedPaths(reported).flatMap((path) =>
    path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : [],
  );
  // The members' own files keep their numbers.
  const numbered = Math.max(0, ...written.map((path) => Number(/^tasks\/(\d+)-/.exec(path)?.[1] ?? 0)));
  const analyses = reported
    .filter(({ attempt }) => !attempt?.snapshot?.changes.length)
    .map(({ id, member = "", report }, index) =>
      taskArtifact({ number: numbered + index + 1, title: id, owner: member, team, date, text: report?.summary ?? "" }),
    );
  const docs: TeamDocs = {
    team,
    type: entry.type,
    mode: entry.mode,
    topic: state.plan.goal.split("\n")[0] ?? team,
    date,
    status: written.includes(entry.deliverable) ? "completed" : "partial",
    teammates: [...state.members.values()]
      .filter(({ spend }) => spend.turns > 0)
      .map(({ name, role }) => ({ name, role })),
    summary:
      (reported.findLast(({ spec }) => spec.owns?.includes(`${folder}/${entry.deliverable}`)) ?? reported.at(-1))
        ?.report?.summary ?? "",
    deliverable: entry.deliverable,
    artifacts: [...written.filter((path) => path !== entry.deliverable), ...analyses.map(({ path }) => path)],
  };
  return {
    ...Object.fromEntries(analyses.map(({ path, text }) => [`${folder}/${path}`, text])),
    [`${folder}/README.md`]: teamReadme(docs),
    [TEAM_INDEX_FILE]: appendTeamIndex(await read(TEAM_INDEX_FILE), docs),
  };
}
