import path from "node:path";
import { Refusal } from "../core/refusal.ts";
import type { TeamStatus } from "../core/state.ts";
import { listTeamFolders, type Place, type TeamFolder } from "./folders.ts";
import { readTeam } from "./read.ts";

export interface TeamSummary {
  team: string;
  status: TeamStatus | "unreadable";
  /** Finished of all, as in `3/5`. */
  tasks: string;
  cost: string;
  goal: string;
}

/** The project's teams, the most recently active first. */
export function summarizeTeams(place: Place): TeamSummary[] {
  return listTeamFolders(place).map(briefly);
}

function briefly(folder: TeamFolder): TeamSummary {
  try {
    const { team, status, tasks, cost, goal } = readTeam(folder);
    const finished = tasks.filter((task) => task.status === "completed" || task.status === "skipped");
    return { team, status, tasks: `${finished.length}/${tasks.length}`, cost, goal };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const goal = "`ropeteam status` says why.";
    return { team: path.basename(folder.dir), status: "unreadable", tasks: "", cost: "", goal };
  }
}
