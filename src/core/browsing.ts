// What a member's browser really did. The runtime records it, so a member's word cannot stand in for it.
import type { Rule } from "./events.ts";
import type { Member } from "./member.ts";
import type { State } from "./state.ts";
import type { Task } from "./task.ts";

export interface Screenshot {
  /** A PNG's path from the team's folder. */
  file: string;
  caption: string;
  url: string;
}

export type Sight = { opened: string } | { problem: string } | { screenshot: Screenshot };

/** `attempt` is the number of the task's attempt that was looked at. */
export type Sighting = Sight & { member: string; attempt: number };

export function* recordSight(member: Member, sight: Sight): Rule {
  if (member.duty) yield { type: "BrowserUsed", task: member.duty.task, by: member.name, sight };
}

/** Why a reviewer with a browser has not seen the latest attempt in it, if it has not. */
export function untriedBecause(state: State, task: Task, role: string): string | undefined {
  if (!state.roles.get(role)?.browser) return undefined;
  const own = task.sightings.filter(
    ({ member, attempt }) => member === task.reviewers[role] && attempt >= reviewedAt(task, role),
  );
  if (own.some((sight) => "opened" in sight)) return undefined;
  return own.findLast((sight) => "problem" in sight)?.problem ?? "It opened no page.";
}

/** An approval outlives a move to a newer base, and so does what the reviewer saw. */
function reviewedAt({ attempt, attempts }: Task, role: string): number {
  const review = attempt?.reviews[role];
  return typeof review === "object" ? review.attempt : attempts;
}
