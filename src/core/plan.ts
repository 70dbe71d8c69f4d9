/**
 * Everything that is fixed when a team starts. Presets, increments, debates and spawn requests all compile to a plan,
 * and it is the journal's first event, so no later edit of a config file can weaken a gate.
 */
export interface Plan {
  team: string;
  goal: string;
  /** The preset, increment or request that the plan came from, for display. */
  source: string;
  /** The absolute path of the user's project. */
  root: string;
  /** One, except in an umbrella project. A task that names none works in the first. */
  repos: Repo[];
  /** Every role that the team may use, by name. */
  roles: Record<string, Role>;
  /** The skills that a squad may ask for. Absent in a team that can have no squad leader. */
  skills?: Skill[];
  /** Members known from the start. A task's `member` need not be listed, unless it needs more than a name and role. */
  members: MemberSpec[];
  squads: Squad[];
  tasks: TaskSpec[];
  /** Files that only the runtime changes. Members' edits to them are left out, except in a merge from outside. */
  reserved?: string[];
  /** Background for every brief: constraints, non-goals, a spec, earlier learnings. */
  context: { title: string; text: string }[];
  /** The top of the repository, for leaders, who share out files that they cannot see. */
  outline?: string[];
  limits: Limits;
  hooks: { TaskCompleted: string[]; TeammateIdle: string[] };
  /** From flags. It outranks the players of roles and members. */
  pinned: Partial<Player>;
  sandbox: boolean;
  /** False skips feedback gates, and lets the lead answer a member's question with a recorded assumption. */
  feedback: boolean;
  /** The lead has only coordination tools. */
  delegate: boolean;
  /** Repairing a failing base is the team's task. */
  repair: boolean;
  /**
   * The team starts on a failing base, taking its repair to be the task: always, or if the goal speaks of the failure.
   * A result with `repairsBase: false` takes that back, and the user is asked after all.
   */
  failingBase?: "repair" | "repair-if-named";
  /** False for a team that only reports: it creates no branch, and failing checks are context. */
  branch: boolean;
  /** What the lead should look for in a plan before approving it. */
  approvalCriteria?: string;
  /** Globs on tool names or shell commands that need the user's permission each time. */
  askBefore: string[];
  /** A command of the user's, run when the team needs them or ends. */
  notify?: string;
  /** From the config: whether members get a tmux pane each. */
  teammateMode?: "auto" | "in-process" | "tmux";
  /** The folder on the team branch for specs, plans, research and status notes. */
  artifacts: string;
  /** The Temporal address, for a team that runs on workers. */
  temporal?: string;
  /** Shown in the proposal: uncommitted files, sizing advice, unreadable agent files. */
  warnings: string[];
}

export interface Repo {
  /** Its path from the plan's root: "." for an ordinary project. */
  name: string;
  /** The commit that the team starts from. */
  base: string;
  /** The branch that `sync` and `merge` follow. Absent on a detached HEAD. */
  baseBranch?: string;
  /** What a reporting team compares `base` with. */
  diffFrom?: string;
  /** The user's uncommitted files, which the store commits on top of `base` before the team starts. */
  uncommitted?: boolean;
  checks: Check[];
  setup?: string;
  /** Ignored files, such as `.env`, that every workspace gets and that never land. */
  copy: string[];
  /** Starts the project's app on `$PORT`, for roles with a browser. */
  app?: string;
}

export interface Check {
  name: string;
  command: string;
  /** The check also fails unless its output shows at least this percentage of lines covered. */
  coverage?: number;
}

export interface Player {
  /** `claude`, `codex`, `gemini`, `opencode`, `builtin`, `seat`, `acp:<command>` or `exec:<command>`. */
  agent: string;
  /** A model id, `provider/id`, or an alias (`haiku`, `sonnet`, `opus`) that stands for a tier. */
  model?: string;
  /** Picks the model when none is named: 1 is the cheapest, 3 the strongest. */
  tier?: 1 | 2 | 3;
  effort?: string;
  baseUrl?: string;
}

export type Severity = "Critical" | "Major" | "Minor";
export type JsonSchema = Record<string, unknown>;

/** What a role may land: anything in its scope, only documents, or nothing. */
export type Writes = "code" | "documents" | "nothing";

export interface Role {
  name: string;
  description: string;
  prompt: string;
  writes: Writes;
  /** The agent's own tools, by Claude Code's names (`Read`, `Bash`, …). Absent: all. */
  tools?: string[];
  disallowedTools?: string[];
  /** It coordinates a team or a squad, and gets those operations. */
  leads?: "team" | "squad";
  /** As a reviewer: the mildest severity that blocks. Default: Major. */
  blocksAt?: Severity;
  /** As a reviewer: fresh every round, a finding raised again escalates, and fixes need a proven regression test. */
  adversarial?: boolean;
  /** It gets the running app and a browser tool. */
  browser?: boolean;
  /** The shape of `result` in its report. A missing result is checked as `{}`. */
  result?: JsonSchema;
  skills: Skill[];
  player: Player;
  limits?: Partial<Budget>;
}

export interface Skill {
  name: string;
  description: string;
  /** The absolute path of its `SKILL.md`. */
  file: string;
}

export interface MemberSpec {
  name: string;
  role: string;
  squad?: string;
  /** What this member is for, beyond its role. */
  purpose?: string;
  player?: Partial<Player>;
  skills?: Skill[];
}

export type Topology = "hub-and-spoke" | "pipeline" | "mesh" | "tree" | "star" | "adversarial" | "point-to-point";

/** A squad that tasks name but the plan does not list is a mesh. */
export interface Squad {
  name: string;
  topology: Topology;
  leader?: string;
  /** In order: the stages of a pipeline, the dispatcher first and the aggregator last in a star. */
  workers: string[];
}

/**
 * Holds when every entry does. A key is `<task id>.<field of its result>`, or `<task id>.status`; the value lists what
 * it may equal, ignoring case. A list equals `some` or `none`, and a missing field equals `none`.
 */
export type Condition = Record<string, (string | number | boolean)[]>;

/** What the runtime can tell from a diff. */
export type Signal = "changed" | "large" | "sensitive" | "ui";

export interface ReviewSpec {
  /** The reviewer's role, or the name of an outside tool. */
  role: string;
  /** An outside review tool, run instead of a member. */
  run?: string;
  /** Only when the diff shows one of these. */
  if?: Signal[];
  /** Reviews of one stage run together, after every lower stage has approved. Default: 1. */
  stage?: number;
  /** What to aim at. */
  focus?: string;
}

/** For work that comes from outside the plan, such as a comment on the pull request. */
export const FOLLOW_UP_REVIEWS: ReviewSpec[] = [
  { role: "skeptic", if: ["changed"] },
  { role: "security-auditor", if: ["sensitive"], stage: 2 },
  { role: "qa-engineer", if: ["ui"], stage: 3 },
];

export interface DebateSpec {
  question: string;
  options: string[];
  debaters: { member: string; role: string; position?: string }[];
}

/** Files that the runtime itself writes in the commit that lands a task. */
export type Entry =
  | { kind: "tick"; increment: string; task: string }
  | { kind: "file"; path: string; text: string }
  | { kind: "status-note" | "learnings" | "decision-record" }
  | { kind: "team-index"; folder: string; type: string; mode?: string; deliverable: string };

/**
 * A node of the task graph. It is work for a member (`role`), a question for the user (`ask`), a group of tasks
 * (`tasks`, `each`, `debate`), or, with none of these, a step that only runs its `checks` and lands its `records`.
 */
export interface TaskSpec {
  id: string;
  do: string;
  after: string[];
  /** Skipped unless this holds once its dependencies are finished. */
  when?: Condition;
  /** What the user is told if `when` does not hold. */
  otherwise?: string;
  /** Finished before the team started. */
  done?: boolean;
  repo?: string;

  role?: string;
  /** Absent: any free member of the role, in a fresh conversation. */
  member?: string;
  squad?: string;
  /** No member is hired for it: it waits for an existing member to claim it or be assigned. */
  open?: boolean;
  criteria?: string[];
  /** Files, folders (`src/api/`) and globs; `!` excludes. Absent: whatever no concurrent task owns. */
  owns?: string[];
  /** Narrows what the role may land. */
  writes?: Writes;
  /** Replaces the role's result schema. */
  result?: JsonSchema;
  /** Absent: all of the repository's. */
  checks?: Check[];
  review?: ReviewSpec[];
  /** It must add or change tests, and they must fail. Implies `hold`. */
  red?: boolean;
  /** Its work waits on a staging ref, and lands with the dependant that builds on it. */
  hold?: boolean;
  /** For held work: the reviews that whichever task lands it must pass, on the combined diff. */
  reviewLater?: ReviewSpec[];
  /** Its member is read-only until a plan is approved. */
  planFirst?: boolean;
  /** Its gates run first, and a member is woken only if they fail. */
  onDemand?: boolean;
  /** A commit from outside the team to merge in. Implies `onDemand`. */
  merge?: string;
  records?: Entry[];

  /** Its member's questions go straight to the user, and its summary is in every later brief. */
  interview?: boolean;
  /** The user answers `do`, and the answer binds all later tasks. `--no-feedback` skips a `feedback` question. */
  ask?: "feedback" | "decision";
  /** For `ask`: fields of earlier results that the question shows. */
  show?: string[];

  /** Added as `<id>/<child id>` when the group starts. Children name each other by their short ids. */
  tasks?: TaskSpec[];
  /** Repeats `tasks` as `<id>/<round>/<child id>` until this holds, and fails after `rounds` rounds. */
  until?: Condition;
  rounds?: number;
  /** `<task id>.<field>`: a list of planned units. Each becomes a task like this one. */
  each?: string;
  /** For `each`: the reviews that a unit's strategy gets. Default: `review`. */
  strategies?: Partial<Record<"per-unit" | "integration" | "multi-dimensional", ReviewSpec[]>>;
  debate?: DebateSpec;
}

export interface Budget {
  usd: number;
  tokens: number;
  turns: number;
  /** Time spent working, not waiting for the user. */
  seconds: number;
  /** Members working at once. */
  agents: number;
}

/** A budget left out gets a default that grows with the number of tasks. Times are in seconds. */
export interface Limits extends Partial<Budget> {
  /** Default: 600, or three times the base's run if that is longer. */
  checkTimeout?: number;
  stall: number;
  startup: number;
  shutdownGrace: number;
  /** Times that a failed gate goes back to its member. */
  retries: number;
  reviewRounds: number;
  /** The longest chain of messages that each answer the last. */
  exchanges: number;
}

export const DEFAULT_LIMITS: Limits = {
  stall: 300,
  startup: 30,
  shutdownGrace: 30,
  retries: 2,
  reviewRounds: 3,
  exchanges: 50,
};

/** Input past these sizes is refused. */
export const MAXIMUM = {
  tasks: 20_000,
  members: 2_000,
  nesting: 8,
  messageBytes: 256 * 1024,
  fileBytes: 8 * 1024 * 1024,
  /** Of a command's output, split between its start and its end. */
  outputBytes: 24 * 1024,
  /** A member's unread messages. */
  inbox: 10_000,
  inboxBytes: 16 * 1024 * 1024,
  /** A task's notes, which are in each of its briefs. */
  notes: 1_000,
  notesBytes: 1024 * 1024,
  /** What a member can hand in at one time. */
  newFiles: 20_000,
  changedBytes: 100 * 1024 * 1024,
} as const;

export function branchOf(team: string): string {
  return `ropeteam/${team}`;
}
