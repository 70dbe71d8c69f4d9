import type { CommandResult, Placement, Snapshot } from "./change.ts";
import type { Rule } from "./events.ts";
import type { State } from "./state.ts";
import type { TrialProgress } from "./trials.ts";

/** An effect that the core wants. It is journalled before it runs, and is safe to run again after a crash. */
export type Job = { id: string } & JobRequest;

export type JobRequest =
  | { kind: "turn"; member: string; placement: Placement; readOnly: boolean }
  | {
      kind: "snapshot";
      task: string;
      member: string;
      placement: Placement;
      message: string;
      /** The commands of the checks, to tell which files decide what they run. */
      commands: string[];
      /** Set when only the documents in this scope are kept. */
      documents?: string[];
      /** Files whose changes are left out. */
      reserved?: string[];
    }
  | { kind: "check"; trial: TrialProgress; timeoutMs: number }
  | { kind: "rebase"; task: string; repo: string; tip: string; staged: string[]; work?: string }
  | { kind: "build"; repo: string; tip: string; tasks: string[] }
  | { kind: "publish"; repo: string; from?: string; to: string };

export type JobOf<Kind extends Job["kind"]> = Extract<Job, { kind: Kind }>;

export type TurnOutcome =
  | { kind: "ended" | "interrupted" }
  | { kind: "crashed" | "start-failed"; error: string }
  | { kind: "rate-limited"; error: string; retryInMs?: number };

export interface Outcomes {
  turn: TurnOutcome;
  snapshot: Snapshot;
  check: CommandResult;
  rebase: { head: string; files?: string; conflicts: string[] };
  build: ({ commit: string; tree: string } | { conflicts: string[] })[];
  /** Where the branch stands afterwards. */
  publish: { at?: string };
}

export function* requestJob(state: State, request: JobRequest): Rule<string> {
  const id = `${request.kind}-${state.seq}`;
  yield { type: "JobRequested", job: { id, ...request } };
  return id;
}

/** The job's outcome, if it still comes, is refused. */
export function* cancelJob(id: string | undefined): Rule {
  if (id !== undefined) yield { type: "JobEnded", job: id, cancelled: true };
}
