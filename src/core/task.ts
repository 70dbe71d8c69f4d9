import type { Sighting } from "./browsing.ts";
import type { Overlay, Placement, Snapshot } from "./change.ts";
import type { Severity, TaskSpec } from "./plan.ts";
import type { Question } from "./questions.ts";
import type { Spend } from "./spend.ts";
import type { Evidence } from "./trials.ts";

export type TaskStatus = "pending" | "in_progress" | "completed" | "failed" | "skipped";

/**
 * Where an unblocked task stands. `preparing` waits for a member or a workspace, `submitted` for its snapshot, and
 * `parent` for the tasks that it added.
 */
export type Stage = "preparing" | "working" | "submitted" | "gates" | "landing" | "parent" | "asking";

export interface Task {
  id: string;
  spec: TaskSpec;
  status: TaskStatus;
  /** Absent until its dependencies are finished. */
  stage?: Stage;
  /** The length of the longest chain that waits for it. The highest rank starts first. */
  rank: number;
  unfinishedDependencies: number;
  dependants: string[];
  parent?: string;
  children: string[];
  unfinishedChildren: number;
  failedChildren: number;
  /** Why it is to be skipped once it is unblocked. Until then its dependants wait, through it, for what it waits for. */
  skip?: string;
  /** For a repeating group: the round under way. */
  round: number;

  /** The member that it is assigned to, or that last worked on it. */
  member?: string;
  /** Whether its duty is still to be offered, waits for a member, or has one. */
  duty?: "offered" | "taken";
  job?: string;
  /** The member whose workspace still holds its work, after it was given to another. */
  handOverFrom?: string;
  /** Held tasks whose work it builds on. */
  carries: string[];
  placement?: Placement;
  /** The team branch when it was placed. Reviewers read the diff from here. */
  from?: string;
  /** The commit that holds its latest work. */
  work?: string;
  /** Paths outside `owns` that it may change: granted on request, or in conflict. */
  granted: string[];
  /** Its own version of each path in conflict, until it has been asked once about taking one side whole. */
  contested: Record<string, string>;
  /** For a merge from outside: the files as git merged them, before any member touched them. */
  merged?: string;
  approvedPlan?: string;

  report?: Report;
  attempt?: Attempt;
  attempts: number;
  /** Why it was last sent back. Cleared by the next report. */
  feedback?: Feedback;
  setbacks: Feedback[];
  /** Setbacks that count against the limits, by kind. Guidance or a retry starts them over. */
  used: Partial<Record<Feedback["kind"], number>>;
  retries: number;
  /** How often it has been sent on after its review or its member got stuck. */
  rescues: number;
  findings: Finding[];
  /** The member that last reviewed it, by role. */
  reviewers: Record<string, string>;
  /** The code that a blocking finding was raised on, while the fix still owes a regression test. */
  faulty?: Snapshot;
  notes: { by: string; text: string }[];
  sightings: Sighting[];

  /** What the runtime or the user concluded: an answer, a tally, or why it failed or was skipped. */
  outcome?: string;
  result?: Record<string, unknown>;
  landed?: { commit: string; checks: Evidence[] };
  spend: Spend;
  /** Positions in the team's history, to tell which tasks could have overlapped. */
  addedSeq: number;
  finishedSeq?: number;
  startedAt?: number;
  finishedAt?: number;
}

export const REPORT_STATUSES = [
  "DONE",
  "DONE_WITH_CONCERNS",
  "BLOCKED",
  "NEEDS_CONTEXT",
  "ESCALATED",
  "APPROVED",
  "NEEDS_REVISION",
] as const;

/** Something that passes only when a reviewer or the user accepts it by name. */
export type Waiver = "gate-change" | "no-regression-test";

export interface Report {
  status: (typeof REPORT_STATUSES)[number];
  summary: string;
  /** The subject of the commit that lands the work. */
  subject?: string;
  findings?: RaisedFinding[];
  result?: Record<string, unknown>;
  accepts?: Waiver[];
  /** The author's reason why a fix can have no regression test. */
  noRegressionTest?: string;
}

export interface RaisedFinding {
  /** Names an earlier finding that still stands. */
  id?: string;
  severity: Severity;
  title: string;
  file?: string;
  line?: number;
  detail?: string;
}

export interface Finding extends RaisedFinding {
  id: string;
  reviewer: string;
  status: "open" | "closed" | "deferred";
  /** It was raised again after the author claimed a fix. */
  again: boolean;
}

export type TrialName = "checks" | "earlier" | "regression" | "TaskCompleted" | "TeammateIdle" | `tool:${string}`;

/** One submission on its way through the gates. */
export interface Attempt {
  /** Absent when the task has nothing of its own to land. */
  snapshot?: Snapshot;
  /** The versions that its guarded changes replaced. */
  earlier: Overlay;
  trials: Partial<Record<TrialName, Evidence[]>>;
  /** By reviewer role. */
  reviews: Record<string, "requested" | { approved: boolean; summary: string; attempt: number }>;
  accepted: Partial<Record<Waiver, string>>;
  questionsAnswered: boolean;
}

export interface Feedback {
  /** `gate` counts against the retries, `review` against the rounds, `idle` against the cap on idle hooks. */
  kind: "gate" | "review" | "idle" | "conflict" | "guidance";
  /** What failed, in a line. */
  title: string;
  /** The real output, or the findings. */
  detail: string;
  /** What to do about it. */
  advice: string;
}

export function isFinished(task: Task): boolean {
  return task.status === "completed" || task.status === "skipped";
}

export function isRescue(kind: Question["kind"]): boolean {
  return kind === "findings" || kind === "stuck";
}

export function isHeld(spec: TaskSpec): boolean {
  return Boolean(spec.hold || spec.red);
}

export function isGroup(spec: TaskSpec): boolean {
  return Boolean(spec.tasks || spec.each || spec.debate);
}

/** A list in the task's result, such as its open questions. */
export function listIn(task: Task, field: string): unknown[] {
  const value = task.result?.[field];
  return Array.isArray(value) ? value : [];
}
