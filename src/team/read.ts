import { Journal } from "../conductor/journal.ts";
import type { Step } from "../core/events.ts";
import type { State } from "../core/state.ts";
import { type TeamView, viewOf } from "../views/team.ts";
import type { TeamFolder } from "./folders.ts";
import { isLocked } from "./lock.ts";

/** The team as its journal has it. `each` sees every step of its history. */
export function readState(folder: TeamFolder, each?: (step: Step, state: State) => void): State {
  const journal = Journal.open(folder.journal);
  try {
    return journal.load(each);
  } finally {
    journal.close();
  }
}

export function readTeam(folder: TeamFolder): TeamView {
  return viewOf(readState(folder), isLocked(folder));
}
