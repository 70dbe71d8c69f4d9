import type { Overlay } from "./change.ts";
import type { Job } from "./jobs.ts";
import type { Duty, Member } from "./member.ts";
import type { Budget, Plan, Repo, Role, Squad } from "./plan.ts";
import type { Decision, Question } from "./questions.ts";
import { noSpend, type Spend } from "./spend.ts";
import type { Task } from "./task.ts";
import type { Evidence } from "./trials.ts";
import type { Worker } from "./workers.ts";

export type TeamStatus = "planned" | "running" | "waiting" | "stopped" | "failed" | "complete";

/** The fold of a team's events. Only `evolve` changes it. */
export interface State {
  plan: Plan;
  /** The number of events so far. Ids derive from it. */
  seq: number;
  /** `worked` counts the milliseconds in which some job was running. */
  clock: { now: number; worked: number };
  startedAt: number;
  /** How the team stood when its conductor left. Absent while one conducts it. */
  rest?: TeamStatus;

  lines: Map<string, Line>;
  roles: Map<string, Role>;
  squads: Map<string, Squad>;
  tasks: Map<string, Task>;
  /** By lower-case name. */
  members: Map<string, Member>;
  /** The team's lead, if it has one. */
  lead?: string;
  /** The open ones. */
  questions: Map<string, Question>;
  asked: number;
  decisions: Decision[];
  sent: number;
  /** The effects that are due. */
  jobs: Map<string, Job>;

  spend: Spend;
  spendByRole: Map<string, Spend>;
  /** Limits that the user has raised: the team's under "", a role's under its name. */
  raised: Map<string, Partial<Budget>>;
  /** When each rate-limited agent may go on. */
  waits: Map<string, number>;
  /** Every worker that has served the team, by name. */
  workers: Map<string, Worker>;
  /** Why work is waiting for a worker. */
  hindrance?: string;

  // Indexes, so that a step costs what it changes and not what the team has ever done.
  unfinished: number;
  /** Duties that wait for a member, by who may take them, with the most urgent last. */
  lanes: Map<string, Offer[]>;
  /** Members that are due a turn or have mail, and are not in a turn. */
  wakeful: Set<Member>;
  working: Set<Member>;
  onDuty: Set<Member>;
  byRole: Map<string, Member[]>;
  /** Tasks by the folders and files that their scopes start from. */
  owners: Map<string, Task[]>;
}

export interface Offer {
  duty: Duty;
  rank: number;
}

/** The team branch of one repository, and the queue that moves it. */
export interface Line {
  repo: Repo;
  start: string;
  tip: string;
  tree: string;
  /** Where the branch stands in the user's repository. */
  published?: string;
  publishing?: string;
  /** The checks' results on the first commit. */
  baseline?: Evidence[];
  /** The baseline passed, or the user has said how to go on. */
  open: boolean;
  /** It was opened on failing checks because their repair seemed to be the task. Nobody has said so. */
  presumed?: boolean;
  /** Tests that the user lets fail, by check. */
  tolerated: Record<string, { failed: string[]; passed: number }>;
  /** Narrower commands that the user gave, by check. */
  commands: Record<string, string>;
  /** Passes, by tree and command. */
  evidence: Map<string, Evidence>;
  /** Tests and check definitions as they were before landed changes that nobody had to accept. */
  earlier: Overlay;

  queue: string[];
  /** The first so many tasks of the queue are known to fail together. */
  suspects: number;
  batch?: Batch;
  job?: string;
}

export interface Batch {
  /** Each task with the commit that holds it and all before it. */
  commits: { task: string; commit: string }[];
  tree: string;
  trials: Partial<Record<"checks" | "earlier", Evidence[]>>;
}

/** The first commit of each repository, by name. */
export type Starts = Record<string, { commit: string; tree: string }>;

export function initialState(plan: Plan, starts: Starts, now: number): State {
  return {
    plan,
    seq: 0,
    clock: { now, worked: 0 },
    startedAt: now,
    rest: "planned",
    lines: new Map(plan.repos.map((repo) => [repo.name, newLine(repo, starts[repo.name])])),
    roles: new Map(Object.entries(plan.roles)),
    squads: new Map(),
    tasks: new Map(),
    members: new Map(),
    questions: new Map(),
    asked: 0,
    decisions: [],
    sent: 0,
    jobs: new Map(),
    spend: noSpend(),
    spendByRole: new Map(),
    raised: new Map(),
    waits: new Map(),
    workers: new Map(),
    unfinished: 0,
    lanes: new Map(),
    wakeful: new Set(),
    working: new Set(),
    onDuty: new Set(),
    byRole: new Map(),
    owners: new Map(),
  };
}

function newLine(repo: Repo, { commit, tree } = { commit: repo.base, tree: repo.base }): Line {
  return {
    repo,
    start: commit,
    tip: commit,
    tree,
    open: false,
    tolerated: {},
    commands: {},
    evidence: new Map(),
    earlier: {},
    queue: [],
    suspects: 0,
  };
}
