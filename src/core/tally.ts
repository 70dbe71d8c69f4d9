import { getTask } from "./lookup.ts";
import type { State } from "./state.ts";
import type { Task } from "./task.ts";

export interface Vote {
  /** Null defers to the others. */
  choice: string | null;
  confidence: "High" | "Medium" | "Low";
  critical?: boolean;
  /** Other debaters' words for the same choice. The vote counts for those too. */
  sameAs?: string[];
  rationale?: string;
  revisitIf?: string;
}

export type Stance = Vote & { member: string; summary: string };

export interface Tally {
  outcome: "consensus" | "majority" | "split";
  choice: string | null;
}

const LEAD_IN = /^(?:(?:we should|we|let'?s|i) )?(?:(?:use|using|choose|pick|adopt|prefer|go with) )?(?:(?:the|an?) )?/;

/** "Use SQLite." and "sqlite" are one choice. Nothing that could carry meaning is dropped: a false consensus is worse. */
export function choiceKey(choice: string): string {
  const words = choice
    .toLowerCase()
    .replace(/["“”*`]/g, "")
    .replace(/\s+/g, " ")
    .trim();
  return words.replace(LEAD_IN, "").replace(/(?<=\p{L})[ _-](?=\p{L})|^'|['.!]{1,3}$/gu, "");
}

export function backs({ choice, sameAs = [] }: Vote, option: string): boolean {
  return Boolean(choice) && [choice ?? "", ...sameAs].some((each) => choiceKey(each) === choiceKey(option));
}

/** The distinct choices, each in its shortest wording, in an order that does not depend on the votes'. */
export function choicesIn(votes: Vote[]): string[] {
  const named = votes.flatMap(({ choice }) => choice?.trim() || []);
  named.sort((one, other) => one.length - other.length || (one < other ? -1 : 1));
  return [...Map.groupBy(named, choiceKey).values()].flatMap((wordings) => wordings.slice(0, 1));
}

/** A majority is more than half of all debaters. The order of the votes does not matter. */
export function tally(votes: Vote[]): Tally {
  const cast = votes.filter(({ choice }) => choice?.trim());
  const camps = choicesIn(cast).map((choice) => ({ choice, backers: cast.filter((vote) => backs(vote, choice)) }));
  const [best] = camps.sort((one, other) => other.backers.length - one.backers.length);
  const dissent = cast.filter((vote) => !best?.backers.includes(vote));
  const vetoed = votes.some((vote) => !best?.backers.includes(vote) && vote.critical && vote.confidence === "High");
  if (!best || vetoed || best.backers.length * 2 <= votes.length) return { outcome: "split", choice: null };
  return { outcome: dissent.length === 0 ? "consensus" : "majority", choice: best.choice };
}

export function stanceOf({ member = "", report, result }: Task): Stance {
  return { choice: null, confidence: "Low", ...(result as Partial<Vote>), member, summary: report?.summary ?? "" };
}

export function finalVotes(state: State, debate: Task): Stance[] {
  return debate.children.slice(-(debate.spec.debate?.debaters.length ?? 0)).map((id) => stanceOf(getTask(state, id)));
}

/** The tally. After a split, `choice` is the user's once they have answered. */
export function verdictOf(state: State, debate: Task): Tally {
  const votes = finalVotes(state, debate);
  const tallied = tally(votes);
  if (tallied.outcome !== "split" || debate.status !== "completed") return tallied;
  return { ...tallied, choice: chosenIn(state, debate, debate.outcome ?? "") };
}

/** The option that an answer opens with, as in "postgres, since we run it already", or else the answer itself. */
export function chosenIn(state: State, debate: Task, answer: string): string {
  const options = [...(debate.spec.debate?.options ?? []), ...choicesIn(finalVotes(state, debate))];
  const [opening = ""] = answer.split(/[,;:.]\s|\n|\s(?:because|since|--?|[–—])\s/, 1);
  const named = (text: string): string | undefined => options.find((option) => choiceKey(option) === choiceKey(text));
  return named(answer) ?? named(opening) ?? answer.trim();
}
