import { existsSync, watch } from "node:fs";
import { Journal } from "../conductor/journal.ts";
import type { Step } from "../core/events.ts";
import type { State } from "../core/state.ts";
import type { TeamFolder } from "./folders.ts";
import { isLocked } from "./lock.ts";

export interface Follower {
  /** Kept up to date in place. */
  state: State;
  /** Whether a process conducts the team. */
  conducted: boolean;
  close(): void;
}

/** A commit shows a moment after its write does, and a killed conductor writes nothing at all. */
const LOOKS_MS = [0, 8, 40, 200, 1000];

/** Follows a team from any process. `onStep` hears its whole history first; `onChange` is called after each batch. */
export function followTeam(
  folder: TeamFolder,
  onChange: () => void,
  onStep?: (step: Step, state: State) => void,
): Follower {
  const journal = Journal.open(folder.journal);
  let timer: NodeJS.Timeout | undefined;
  function look(times: number): void {
    clearTimeout(timer);
    timer = setTimeout(() => look(times + 1), LOOKS_MS[times + 1] ?? LOOKS_MS.at(-1));
    const was = follower.conducted;
    // A team that is deleted meanwhile stays as it was last seen.
    follower.conducted = existsSync(folder.journal) && isLocked(folder);
    if (journal.catchUp(follower.state, onStep) || was !== follower.conducted) onChange();
  }
  const watcher = watch(folder.dir, (_, file) => file?.startsWith("journal.db") && !file.endsWith("-shm") && look(0));
  const follower: Follower = {
    state: journal.load(onStep),
    conducted: isLocked(folder),
    close() {
      clearTimeout(timer);
      watcher.close();
      journal.close();
    },
  };
  timer = setTimeout(() => look(1), LOOKS_MS[1]);
  return follower;
}
