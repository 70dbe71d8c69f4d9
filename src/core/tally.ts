import { getTask } from "./lookup.ts";
import type { State } from "./state.ts";
import type { Task } from "./task.ts";

export interface Vote {
  /** Null defers to the others. */
  choice: string | null;
  confidence: "High" | "Medium" | "Low";
  critical?: boolean;
  rationale?: string;
  revisitIf?: string;
}

export interface Tally {
  outcome: "consensus" | "majority" | "split";
  choice: string | null;
}

/** "SQLite." and "sqlite" are one choice. */
export function choiceKey(choice: string): string {
  return choice
    .toLowerCase()
    .replace(/\s+/g, " ")
    .replace(/^[\s"']+|[\s"'.]+$/g, "");
}

/** A majority is more than half of those who chose. The order of the votes does not matter. */
export function tally(votes: Vote[]): Tally {
  const cast = votes.flatMap(({ choice, ...vote }) => (choice ? [{ ...vote, choice }] : []));
  const camps = [...Map.groupBy(cast, ({ choice }) => choiceKey(choice)).values()];
  const winners = camps.find((camp) => camp.length * 2 > cast.length);
  const vetoed = cast.some((vote) => !winners?.includes(vote) && vote.critical && vote.confidence === "High");
  if (!winners || vetoed) return { outcome: "split", choice: null };
  const [choice = null] = winners.map((vote) => vote.choice).sort();
  return { outcome: camps.length === 1 ? "consensus" : "majority", choice };
}

export function finalVotes(state: State, debate: Task): (Vote & { member: string; summary: string })[] {
  const last = debate.children.slice(-(debate.spec.debate?.debaters.length ?? 0)).map((id) => getTask(state, id));
  return last.map(({ member = "", report, result }) => ({
    ...(result as unknown as Vote),
    member,
    summary: report?.summary ?? "",
  }));
}
