import { statSync } from "node:fs";
import path from "node:path";
import { listTeamFolders, type Place, type TeamFolder } from "../../team/folders.ts";
import { isLocked } from "../../team/lock.ts";
import { readTeam } from "../../team/read.ts";
import type { Source } from "./live.ts";
import type { TeamSummary } from "./protocol.ts";

/** Teams come and go in folders that may not exist yet, so the list looks instead of watching. */
const LOOK_MS = 1000;

export function listSource(place: Place, wake: () => void): Source<TeamSummary[]> {
  const timer = setInterval(wake, LOOK_MS);
  const known = new Map<string, { stamp: string; summary: TeamSummary }>();
  return {
    next: () =>
      listTeamFolders(place).map((folder) => {
        const stamp = stampOf(folder);
        const before = known.get(folder.dir);
        const summary = before?.stamp === stamp ? before.summary : summaryOf(folder);
        known.set(folder.dir, { stamp, summary });
        return summary;
      }),
    close: () => clearInterval(timer),
  };
}

function stampOf(folder: TeamFolder): string {
  const written = ["", "-wal"].map((end) => statSync(folder.journal + end, { throwIfNoEntry: false })?.mtimeMs);
  return [...written, isLocked(folder)].join();
}

function summaryOf(folder: TeamFolder): TeamSummary {
  try {
    const { team, status, goal, cost, startedAt, questions, tasks } = readTeam(folder);
    const counts = [...Map.groupBy(tasks, (task) => task.status)].map(([each, { length }]) => [each, length]);
    return { team, status, goal, cost, startedAt, questions: questions.length, tasks: Object.fromEntries(counts) };
  } catch (error) {
    return { team: path.basename(folder.dir), problem: (error as Error).message };
  }
}
