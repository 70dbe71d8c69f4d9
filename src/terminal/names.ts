import path from "node:path";
import { findTeam, listTeamFolders } from "../team/folders.ts";
import { here } from "../text/output.ts";
import type { TeamView } from "../views/team.ts";

export interface Candidate {
  name: string;
  description?: string;
}

export const AGENTS = ["claude", "codex", "gemini", "opencode", "builtin", "seat"];

/** The names of one kind that this project has, for completion. Each kind loads only what it needs. */
export async function namesOf(kind: string, team?: string): Promise<Candidate[]> {
  const { cwd, env } = here();
  const view = async (): Promise<TeamView> => (await import("../team/read.ts")).readTeam(findTeam(here(), team));
  switch (kind) {
    case "agent":
      return AGENTS.map((name) => ({ name }));
    case "team":
      return listTeamFolders(here()).map(({ dir }) => ({ name: path.basename(dir) }));
    case "preset":
      return (await import("../planning/preset-commands.ts")).listPresets(cwd, env);
    case "role":
      return (await import("../formats/roles.ts")).listRoles(cwd, env);
    case "member":
      return (await view()).members.map(({ name, role }) => ({ name, description: role }));
    case "task":
      return (await view()).tasks.map(({ id, status }) => ({ name: id, description: status }));
    case "question":
      return (await view()).questions.map(({ id, text }) => ({ name: id, description: text }));
    default:
      return [];
  }
}
