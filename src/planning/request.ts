import { MAXIMUM } from "../core/plan.ts";
import { refuse } from "../core/refusal.ts";
import type { Env } from "../env.ts";

/** What the user asks for: the flags of `run`, `ask` and `debate`. */
export interface TeamRequest {
  cwd: string;
  env: Env;
  goal?: string;
  /** A name or a file. Default: `auto`. */
  preset?: string;
  /** Default: a short slug of the goal. */
  name?: string;
  /** For roles that the config or the preset gives no agent of their own. */
  agent?: string;
  /** For every member, whatever its role says. */
  model?: string;
  effort?: string;
  baseUrl?: string;
  /** Replaces the `test` check. */
  test?: string;
  maxAgents?: number;
  /** In dollars. */
  budget?: number;
  /** True takes the active one. */
  increment?: string | true;
  spawnRequest?: string;
  /** The plan is only shown, so a command that the project lacks is a warning. */
  dryRun?: boolean;
  sandbox?: boolean;
  feedback?: boolean;
  delegate?: boolean;
  repair?: boolean;
  includeUncommitted?: boolean;
  /** What the lead should look for in a plan before approving it. */
  criteria?: string;
  /** Repeats the tasks until this is met. */
  until?: string;
  mode?: string;
  /** The file of an existing spec, which replaces the task `spec`. */
  spec?: string;
  /** The file of an existing plan, which replaces the tasks `spec` and `plan`. */
  plan?: string;
  /** Ids of tasks and roles of reviews to drop. Dependants inherit a dropped task's dependencies. */
  skip?: string[];
  addRoles?: string[];
  removeRoles?: string[];
  /** What a reporting team compares with. Default: the default branch. */
  base?: string;
  /** What a reporting team looks at, from `cwd`. */
  paths?: string[];
  sonnet?: boolean;
  minScore?: number;
  temporal?: string;
  /** The team gets a lead if it has none, and the lead's seat is left open for the caller. */
  seatLead?: boolean;
  /** A role to run alone on the goal. */
  ask?: string;
  /** The goal is the question. `positions` and `agents` go to the debaters in order. */
  debate?: { options: string[]; debaters?: number; positions?: string[]; agents?: string[] };
}

/** Refuses flags that are wrong whatever the project. */
export function checkRequest(request: TeamRequest): void {
  const { budget, goal = "" } = request;
  requireWhole("--max-agents", request.maxAgents, 1, MAXIMUM.members);
  requireWhole("--debaters", request.debate?.debaters, 2, MAXIMUM.members);
  requireWhole("--min-score", request.minScore, 0, 6);
  if (budget !== undefined && !(budget > 0 && Number.isFinite(budget)))
    refuse("--budget must be dollars above 0, such as 5.");
  if (Buffer.byteLength(goal) > MAXIMUM.messageBytes) {
    refuse(`The goal is over ${MAXIMUM.messageBytes / 1024} KB. Put the details in a file, and pass it with --spec.`);
  }
  for (const key of ["test", "until", "agent", "model"] as const) {
    if (request[key]?.trim() === "") refuse(`--${key} is empty. Give it a value, or leave it out.`);
  }
}

function requireWhole(flag: string, value: number | undefined, least: number, most: number): void {
  if (value === undefined || (Number.isInteger(value) && value >= least && value <= most)) return;
  refuse(`${flag} must be a whole number from ${least} to ${most}.`);
}
