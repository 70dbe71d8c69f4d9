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
  const review = task.attempt?.reviews[role];
  // An approval outlives a move to a newer base, and so does what the reviewer saw.
  const since = typeof review === "object" ? review.attempt : task.attempts;
  return state.roles.get(role)?.browser ? reasonFor(task, task.reviewers[role], since) : undefined;
}

/** The same, for a finished task whose own member had the browser. */
export function undoneInBrowser(state: State, task: Task): string | undefined {
  const hadOne = task.status === "completed" && state.roles.get(task.spec.role ?? "")?.browser;
  return hadOne ? reasonFor(task, task.member, 0) : undefined;
}

function reasonFor({ sightings }: Task, by: string | undefined, since: number): string | undefined {
  const own = sightings.filter(({ member, attempt }) => member === by && attempt >= since);
  if (own.some((sight) => "opened" in sight)) return undefined;
  return own.findLast((sight) => "problem" in sight)?.problem ?? "It opened no page.";
}
