import type { MemberSpec, Plan, Player, Repo, ReviewSpec, Squad, TaskSpec } from "../core/plan.ts";
import type { Config } from "../formats/config-schema.ts";
import type { Presets } from "../formats/presets.ts";
import type { RoleLibrary } from "../formats/roles.ts";
import type { FindSkills } from "../formats/skills.ts";
import type { SpecWeaveConfig } from "../formats/specweave/config.ts";
import type { Checkout } from "../workspace/checkout.ts";
import type { TeamRequest } from "./request.ts";
import type { Umbrella } from "./umbrella.ts";

/** What is known before the tasks are. */
export interface Setting {
  request: TeamRequest;
  checkout: Checkout;
  config: Config;
  /** The project, with its checks. */
  repo: Repo;
  /** The checks and the commands that run only where a preset names them. */
  commands: Map<string, string>;
  presets: Presets;
  roles: RoleLibrary;
  findSkills: FindSkills;
  specweave: SpecWeaveConfig;
  /** In an umbrella project, `checkout`, `repo` and `commands` are its first repository's. */
  umbrella?: Umbrella;
  /** The newest, each with its commit. */
  tags: string[];
  /** The folder for specs and plans. */
  artifacts: string;
  /** For the proposal. Any step may add to it. */
  warnings: string[];
}

/** A team as a preset, a request or another file describes it, before flags trim it and roles get their players. */
export interface Draft {
  team: string;
  goal: string;
  source: string;
  tasks: TaskSpec[];
  members?: DraftMember[];
  squads?: Squad[];
  context?: Plan["context"];
  /** Default: true. */
  branch?: boolean;
  /** Default: the setting's. */
  repos?: Repo[];
  /** Its tasks have their repositories and increments already. */
  placed?: boolean;
  /** Its tasks repair a failing base. */
  repair?: boolean;
  failingBase?: Plan["failingBase"];
}

export interface DraftMember extends MemberSpec {
  /** A preset's wish, which the config and the role's file outrank. `player` outranks both. */
  wish?: Partial<Player>;
}

/** The tasks, and those inside their groups. */
export function allTasks(tasks: TaskSpec[]): TaskSpec[] {
  return tasks.flatMap((task) => [task, ...allTasks(task.tasks ?? [])]);
}

/** The tasks that no other waits for. */
export function lastTasks(tasks: TaskSpec[]): TaskSpec[] {
  const awaited = new Set(tasks.flatMap((task) => task.after));
  return tasks.filter((task) => !awaited.has(task.id));
}

export function reviewsOf(task: TaskSpec): ReviewSpec[] {
  return [...(task.review ?? []), ...Object.values(task.strategies ?? {}).flat()];
}

/** Changes each list of reviews of each task that has a role. */
export function mapReviews(
  tasks: TaskSpec[],
  change: (reviews: ReviewSpec[], task: TaskSpec) => ReviewSpec[],
): TaskSpec[] {
  return tasks.map((task) => {
    if (!task.role) return task.tasks ? { ...task, tasks: mapReviews(task.tasks, change) } : task;
    const review = change(task.review ?? [], task);
    const strategies = Object.entries(task.strategies ?? {}).map(([key, reviews]) => [key, change(reviews, task)]);
    return {
      ...task,
      review: review.length > 0 ? review : undefined,
      strategies: task.strategies && Object.fromEntries(strategies),
    };
  });
}
