// The team as every face shows it, and as `--json` prints it. It is also the receipt.

import { budgetOf } from "../core/budget.ts";
import { blocks, mergedFindings } from "../core/findings.ts";
import { USER } from "../core/member.ts";
import type { Budget, Check } from "../core/plan.ts";
import { branchOf } from "../core/plan.ts";
import type { Decision, Question } from "../core/questions.ts";
import { describeCost, type Spend } from "../core/spend.ts";
import type { Line, State, TeamStatus } from "../core/state.ts";
import { teamStatus } from "../core/status.ts";
import { type Tally, verdictOf } from "../core/tally.ts";
import type { Finding } from "../core/task.ts";
import { type Worker, withoutConductor } from "../core/workers.ts";
import { decisionRecord } from "../formats/notes/decision-record.ts";
import { decisionOf } from "../records/facts.ts";
import { type MemberView, memberViews } from "./members.ts";
import { type TaskView, taskView } from "./task.ts";

export interface TeamView {
  team: string;
  status: TeamStatus;
  /** Whether a process conducts it now. A waiting team that has one goes on as soon as it is answered. */
  conducted: boolean;
  /** Null for a team that only reports. */
  branch: string | null;
  goal: string;
  source: string;
  startedAt: number;
  /** Time spent working, not waiting. */
  seconds: number;
  sandbox: boolean;
  delegate: boolean;
  repos: RepoView[];
  tasks: TaskView[];
  members: MemberView[];
  /** Those that wait for the user. */
  questions: Pick<Question, "id" | "kind" | "text" | "task" | "member">[];
  decisions: Decision[];
  /** What tasks reported as their own work, merged. A task's reviews are with the task. */
  findings: (Finding & { blocking: boolean })[];
  /** The latest that has ended. After a split, `choice` is null until the user answers. */
  debate?: Tally;
  /** As Markdown, for a team that `ropeteam debate` started. */
  decisionRecord?: string;
  /** Agents that a provider has asked to wait. */
  rateLimits: { agent: string; until: number }[];
  /** Empty unless the team runs on a cluster. */
  workers: Worker[];
  /** Why work is waiting for a worker, with the remedy. */
  hindrance?: string;
  spend: Spend;
  cost: string;
  limits: Budget;
  warnings: string[];
}

export interface RepoView {
  name: string;
  base: string;
  baseBranch?: string;
  tip: string;
  setup?: string;
  /** Empty means that everything here is unchecked. */
  checks: Check[];
  /** Tests that failed on the base, and that the user lets fail. */
  tolerated: string[];
}

/** `conducted` says whether a process conducts the team now, which its journal cannot know. */
export function viewOf(state: State, conducted: boolean): TeamView {
  const { plan } = state;
  const abandoned = !conducted && state.rest === undefined;
  const status = abandoned ? "stopped" : teamStatus(state);
  const tasks = [...state.tasks.values()];
  const debate = tasks.findLast(
    ({ spec, children, unfinishedChildren }) => spec.debate && children.length > 0 && unfinishedChildren === 0,
  );
  return {
    team: plan.team,
    status,
    conducted: conducted && state.rest === undefined,
    branch: plan.branch ? branchOf(plan.team) : null,
    goal: plan.goal,
    source: plan.source,
    startedAt: state.startedAt,
    seconds: Math.round(state.clock.worked / 100) / 10,
    sandbox: plan.sandbox,
    delegate: plan.delegate,
    repos: [...state.lines.values()].map(repoView),
    tasks: tasks.map((task) => taskView(state, task)),
    members: memberViews(state, conducted && state.rest === undefined),
    questions: [...state.questions.values()]
      .filter(({ to }) => to === USER)
      .map(({ id, kind, text, task, member }) => ({ id, kind, text, task, member })),
    decisions: state.decisions,
    findings: mergedFindings(state).map((finding) => ({ ...finding, blocking: blocks(state, finding) })),
    debate: debate && verdictOf(state, debate),
    decisionRecord:
      debate && plan.source === "debate" && !plan.branch ? decisionRecord(decisionOf(state, debate)) : undefined,
    rateLimits: [...state.waits].map(([agent, until]) => ({ agent, until })),
    workers: [...state.workers.values()].map((worker) => (abandoned ? withoutConductor(worker) : worker)),
    hindrance: abandoned ? undefined : state.hindrance,
    spend: state.spend,
    cost: describeCost(state.spend),
    limits: budgetOf(state, ""),
    warnings: plan.warnings,
  };
}

function repoView({ repo, start, tip, commands, tolerated }: Line): RepoView {
  return {
    name: repo.name,
    base: start,
    baseBranch: repo.baseBranch,
    tip,
    setup: repo.setup,
    checks: repo.checks.map((check) => ({ ...check, command: commands[check.name] ?? check.command })),
    tolerated: Object.values(tolerated).flatMap(({ failed }) => failed),
  };
}
