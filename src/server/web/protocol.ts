// What the dashboard's server sends to its page.
import type { TeamStatus } from "../../core/state.ts";
import type { TaskStatus } from "../../core/task.ts";
import type { MemberView } from "../../views/members.ts";
import type { Progress } from "../../views/progress.ts";
import type { TaskView } from "../../views/task.ts";
import type { TeamView } from "../../views/team.ts";

export type Phase = "queued" | "working" | "gates" | "landing" | "waiting" | "group";

/** Without `to`, it is still going on. */
export interface Span {
  phase: Phase;
  from: number;
  to?: number;
}

export interface TimedTask extends TaskView {
  spans: Span[];
}

export interface Happening extends Progress {
  at: number;
  /** Its place in the team's history. */
  n: number;
}

export const HAPPENINGS_KEPT = 200;

/** What differs from the last update on this connection. The first holds everything. */
export interface TeamUpdate {
  facts: Partial<TeamFacts>;
  /** The facts that have no value now, which JSON would leave out. */
  absent: string[];
  tasks: TimedTask[];
  members: MemberView[];
  /** Every member's name, in order. */
  roster: string[];
  happenings: Happening[];
}

export interface TeamFacts extends Omit<TeamView, "tasks" | "members"> {
  /** The time of its latest step. */
  activeAt: number;
}

export type TeamSummary =
  | { team: string; problem: string }
  | {
      team: string;
      status: TeamStatus;
      goal: string;
      cost: string;
      startedAt: number;
      questions: number;
      tasks: Partial<Record<TaskStatus, number>>;
    };

/** A binary file has no counts. */
export interface ChangedFile {
  path: string;
  added?: number;
  removed?: number;
}
