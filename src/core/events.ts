import type { Sight } from "./browsing.ts";
import type { Overlay, Placement, Snapshot } from "./change.ts";
import type { Job } from "./jobs.ts";
import type { Duty, Message } from "./member.ts";
import type { Budget, MemberSpec, Role, Squad, TaskSpec } from "./plan.ts";
import type { Decision, Question } from "./questions.ts";
import type { Usage } from "./spend.ts";
import type { Batch, Line, TeamStatus } from "./state.ts";
import type { Feedback, Finding, Report, Stage, Waiver } from "./task.ts";
import type { Evidence, TrialOwner } from "./trials.ts";
import type { Worker } from "./workers.ts";

/** What the journal stores. Changing the shape of an event needs a new journal format and a migration. */
export type Event = TaskEvent | MemberEvent | LineEvent | TeamEvent;

/**
 * A rule reads the state and yields events. Each is folded into the state before the rule goes on, so that it sees
 * what it has done. A rule refuses, by throwing, before its first event.
 */
export type Rule<Reply = void> = Generator<Event, Reply, void>;

export type TaskEvent =
  | { type: "TasksAdded"; tasks: TaskSpec[]; parent?: string; by: string }
  | { type: "TaskUnblocked"; task: string; stage: Stage; carries: string[] }
  | { type: "TaskAssigned"; task: string; member: string }
  | { type: "TaskNoted"; task: string; by: string; text: string }
  | { type: "RoundBegan"; task: string }
  | { type: "TaskPlaced"; task: string; placement: Placement; from: string; conflicts: string[] }
  | { type: "ScopeWidened"; task: string; paths: string[] }
  | { type: "PlanApproved"; task: string; plan: string }
  | { type: "TaskSubmitted"; task: string; report?: Report }
  | { type: "AttemptMade"; task: string; snapshot?: Snapshot; earlier: Overlay }
  | { type: "WorkSaved"; task: string; commit: string }
  | { type: "TaskMoved"; task: string; stage: Stage }
  | {
      type: "TaskReviewed";
      task: string;
      role: string;
      approved: boolean;
      summary: string;
      /** Every finding that this reviewer has made on the task, as it now stands. */
      findings: Finding[];
    }
  | { type: "FindingsDeferred"; task: string }
  | { type: "BrowserUsed"; task: string; by: string; sight: Sight }
  | { type: "WaiverAccepted"; task: string; waiver: Waiver; by: string }
  | { type: "OpenQuestionsAnswered"; task: string }
  | { type: "TaskSentBack"; task: string; feedback: Feedback; stage: Stage; owesTest?: boolean }
  | { type: "TaskCompleted"; task: string; outcome?: string; result?: Record<string, unknown>; carries?: string[] }
  | { type: "TaskSkipped" | "SkipRequested"; task: string; reason: string }
  | { type: "HandOverBegan"; task: string }
  | { type: "TaskFailed"; task: string; reason: string; feedback?: Feedback }
  | { type: "TaskReopened"; task: string; stage: Stage };

export type MemberEvent =
  | { type: "MemberJoined"; spec: MemberSpec; hired: boolean }
  | { type: "MemberRetired"; member: string }
  | { type: "DutyOffered"; duty: Duty; lane: string; rank: number }
  | { type: "OfferWithdrawn"; duty: Duty; lane: string }
  | { type: "DutyTaken"; member: string; duty: Duty; lane: string; conversation: string }
  | { type: "DutyEnded"; member: string; task: string }
  | { type: "MessageSent"; message: Message; to: string[] }
  | { type: "MailRead"; member: string; count: number }
  | { type: "TurnBegan"; member: string; job: string }
  | { type: "Reported"; member: string; report: Report }
  | { type: "UsageRecorded"; member: string; usage: Usage }
  | { type: "TurnEnded"; member: string; how: "ended" | "interrupted" | "paused" | "crashed"; error?: string }
  | { type: "PermissionGranted" | "PermissionUsed"; member: string; action: string }
  | { type: "MemberReminded"; member: string }
  | { type: "MemberRestarted"; member: string };

export type LineEvent =
  | { type: "LineOpened"; repo: string; tolerated: Line["tolerated"]; presumed?: boolean }
  | { type: "LineClosed"; repo: string }
  | { type: "BaselineReset"; repo: string; commands: Line["commands"] }
  | { type: "BatchBuilt"; repo: string; batch: Batch }
  | { type: "BatchDropped"; repo: string; suspects: number }
  | { type: "BatchLanded"; repo: string; checks: Evidence[]; earlier: Overlay; carried: Record<string, string[]> }
  | { type: "BranchPublished"; repo: string; commit: string };

export type TeamEvent =
  | { type: "TeamResumed" }
  | { type: "TeamRested"; status: TeamStatus }
  | { type: "RoleDrafted"; role: Role }
  | { type: "SquadFormed"; squad: Squad }
  | { type: "JobRequested"; job: Job }
  | { type: "JobEnded"; job: string; cancelled: boolean }
  | { type: "CheckPassed"; repo: string; key: string; evidence: Evidence }
  | { type: "TrialEnded"; owner: TrialOwner; results: Evidence[] }
  | { type: "QuestionAsked"; question: Question }
  | { type: "QuestionPassedOn"; question: string; to: string }
  | { type: "QuestionClosed"; question: string; decision?: Decision }
  | { type: "LimitsRaised"; role: string; budget: Partial<Budget> }
  | { type: "DelegateModeSet"; delegate: boolean }
  | { type: "WorkerSeen"; worker: Worker; changed: boolean }
  | { type: "ClusterHindered"; hindrance?: string }
  | { type: "RateLimited"; agent: string; until: number; error: string }
  | { type: "WaitEnded"; agent: string };

/** The events of one command, stored all or not at all. */
export interface Step {
  at: number;
  events: Event[];
}
