// What a conductor and a worker say to each other. Only tickets pass through Temporal; the rest goes over their link.
import type { Placement } from "../core/change.ts";
import type { Outcome } from "../core/outcomes.ts";
import type { Player } from "../core/plan.ts";
import type { Worker } from "../core/workers.ts";
import type { Host, Work } from "../executor/executor.ts";
import type { MachinePlan } from "../team/machine.ts";

export const HEARTBEAT_MS = 1000;
/** A side that has been silent for this long is taken for dead. */
export const SILENCE_MS = 6000;
/** A job's heartbeats are this much slower than its shift's, which show sooner that the worker is gone. */
export const PACE: Record<keyof Activities, number> = { shift: 1, job: 5 };

/** Asks a worker to serve a team. A shift lasts as long as its link, and nothing of it counts afterwards. */
export interface ShiftTicket {
  worker: string;
  shift: string;
  host: string;
  port: number;
}

export interface JobTicket {
  shift: string;
  job: string;
}

export interface Signed<Ticket> {
  ticket: Ticket;
  signature: string;
}

/** A worker's activities. Their results are fixed words, so that Temporal's history holds nothing of the work. */
export interface Activities {
  shift(signed: Signed<ShiftTicket>): Promise<"ended" | "unreachable" | "refused">;
  job(signed: Signed<JobTicket>): Promise<"ended" | "refused">;
}

/** Turns wait for a slot in a queue of their own, so that no check or snapshot waits behind one. */
export function queueOf(worker: string, work: "turns" | "other"): string {
  return `ropeteam-${worker}-${work}`;
}

/** The commits that a job needs in the worker's store. */
export function needsOf(job: Work | { placement: Placement }): [repo: string, commits: string[]] {
  if ("trial" in job) return [job.trial.repo, [job.trial.commit, ...Object.values(job.trial.overlay ?? {})]];
  const { repo, head, files } = job.placement;
  return [repo, files ? [head, files] : [head]];
}

export interface Briefing {
  version: string;
  /** Names the team's folder on a worker. */
  id: string;
  plan: MachinePlan;
  /** The conductor's state folders, to hide in case the worker shares its disk. */
  hidden: string[];
  players: Player[];
  lfs: boolean;
}

export type Profile = Pick<Worker, "name" | "slots" | "agents">;

/** `abandoned`: the worker stopped the job or was lost, which says nothing about the work. */
export type Ending = { outcome: Outcome } | { error: string } | "abandoned";

export interface SkillFile {
  name: string;
  mode: number;
  base64: string;
}

export interface ToConductor extends Omit<Host, "url" | "onMail"> {
  briefing(): Promise<Briefing>;
  join(profile: Profile): void;
  decline(problem: string): void;
  /** `elsewhere` counts the worker's turns for other teams. */
  pulse(elsewhere: number): void;
  drain(): void;
  /** Absent if the job is no longer wanted, or was claimed before. */
  claim(job: string): Promise<Work | undefined>;
  /** The work of a running turn stands at this commit, which has been sent. */
  saved(job: string, commit: string): Promise<void>;
  finish(job: string, ending: Ending): void;
  listen(token: string, on: boolean): void;
  skill(folder: string): Promise<SkillFile[]>;
  /** What a pack of these commits does not hold. */
  extras(repo: string, commits: string[]): Promise<{ shallow: string; largeFiles: string[] }>;
}

export interface ToWorker {
  interrupt(job: string): void;
  mail(token: string): void;
  /** A hint: a job that needs these is on its way through Temporal. */
  fetch(repo: string, commits: string[]): void;
  expect(member: string, placement: Placement): void;
  rest(member: string, gone: boolean): void;
  warm(repo: string, commit: string, count: number): void;
  /** Gives the members that had to be forced. The worker forgets a team that is complete. */
  close(complete: boolean): Promise<string[]>;
}

/** Bytes that a worker gets from the conductor's store, or puts there. */
export type Transfer = { repo: string } & (
  | { kind: "get-commits"; commits: string[]; has: string[] }
  | { kind: "put-commit"; commit: string }
  | { kind: "get-large-file" | "put-large-file"; id: string }
);
