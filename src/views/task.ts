import { type Screenshot, undoneInBrowser, untriedBecause } from "../core/browsing.ts";
import { findMember, getTask, lineOf, playerOf, writesOf } from "../core/lookup.ts";
import { USER } from "../core/member.ts";
import type { ReviewSpec, TaskSpec } from "../core/plan.ts";
import { describeCost, type Spend } from "../core/spend.ts";
import type { State } from "../core/state.ts";
import {
  type Feedback,
  type Finding,
  isFinished,
  isGroup,
  isHeld,
  type Task,
  type TaskStatus,
  type Waiver,
} from "../core/task.ts";
import type { Evidence } from "../core/trials.ts";

export interface TaskView {
  id: string;
  /** Null for a question, a group, or a step of the runtime's own. */
  role: string | null;
  status: TaskStatus;
  /** Its declared dependencies, finished or not. */
  blockedBy: string[];
  do: string;
  /** What it is doing or waiting for, or how it ended, in a few words. */
  note: string;
  parent?: string;
  member?: string;
  agent?: string;
  model?: string;
  owns?: string[];
  /** What it must pass, and what makes it run, in words. */
  gates: string[];
  /** What makes it run. Each entry is also one of the first `gates`. */
  when?: TaskSpec["when"];
  /** The main line of the tasks that a group will add. Only until it starts. */
  steps?: string[];
  /** The roles that such a group calls on only if they are needed. */
  standby?: string[];
  summary?: string;
  result?: Record<string, unknown>;
  /** The commit that landed it, if it changed anything. */
  commit?: string;
  /** The two commits between which its latest work shows. */
  diff?: { repo: string; from: string; to: string };
  files: string[];
  /** Changes that its role may not land. They are kept under a ref. */
  dropped: string[];
  /** The checks on the tree that landed, or else on its latest attempt. */
  checks: Evidence[];
  /** It landed code that no check was run on. */
  unchecked: boolean;
  /** Runs that had to fail, and did: red tests, and a regression test on the code before its fix. */
  proofs: ("red" | "regression")[];
  /** `untried` says why a reviewer with a browser did not see the work in it. Its approval then shows nothing. */
  reviews: { role: string; member?: string; approved: boolean; summary: string; untried?: string }[];
  /** Why the task's own member, which had a browser, saw nothing in it. */
  untried?: string;
  /** Oldest first. `attempt` is the one that it shows. */
  screenshots: (Screenshot & { member: string; attempt: number })[];
  findings: Finding[];
  /** Who accepted what. */
  waivers: Partial<Record<Waiver, string>>;
  /** Every time that it was sent back. For a failed task, the last is its diagnosis. */
  setbacks: Feedback[];
  notes: Task["notes"];
  attempts: number;
  startedAt?: number;
  finishedAt?: number;
  spend: Spend;
  cost: string;
}

export function taskView(state: State, task: Task): TaskView {
  const { spec, attempt, landed } = task;
  const member = findMember(state, task.member ?? "");
  const role = spec.role === undefined ? undefined : state.roles.get(spec.role);
  const player = member ? playerOf(state, member) : role && { ...role.player, ...state.plan.pinned };
  const snapshot = attempt?.snapshot;
  const changed = Boolean(snapshot?.changes.length || spec.merge || spec.records?.length || task.carries.length);
  const failed = (name: "checks" | "regression"): boolean => attempt?.trials[name]?.at(-1)?.verdict === "failed";
  return {
    id: task.id,
    role: spec.role ?? null,
    status: task.status,
    blockedBy: spec.after,
    do: spec.do,
    note: noteOn(state, task),
    parent: task.parent,
    member: task.member,
    agent: player?.agent,
    model: member?.model ?? player?.model,
    owns: spec.owns,
    gates: gatesOf(state, task),
    when: spec.when,
    ...(task.round === 0 && spec.tasks && outline(spec.tasks)),
    summary: task.report?.summary,
    result: task.result,
    commit: changed ? landed?.commit : undefined,
    diff: snapshot && task.placement && { repo: task.placement.repo, from: task.placement.head, to: snapshot.commit },
    files: snapshot?.changes.map(({ path }) => path) ?? [],
    dropped: snapshot?.dropped ?? [],
    checks: landed?.checks ?? attempt?.trials.checks ?? [],
    unchecked: landed?.checks.length === 0 && writesOf(state, task) === "code",
    proofs: [
      ...(spec.red && failed("checks") ? ["red" as const] : []),
      ...(failed("regression") ? ["regression" as const] : []),
    ],
    reviews: Object.entries(attempt?.reviews ?? {}).flatMap(([role, review]) =>
      review === "requested"
        ? []
        : {
            role,
            member: task.reviewers[role],
            approved: review.approved,
            summary: review.summary,
            untried: untriedBecause(state, task, role),
          },
    ),
    untried: undoneInBrowser(state, task),
    screenshots: task.sightings.flatMap(({ member, attempt, ...sight }) =>
      "screenshot" in sight ? { ...sight.screenshot, member, attempt } : [],
    ),
    findings: task.findings,
    waivers: attempt?.accepted ?? {},
    setbacks: task.setbacks,
    notes: task.notes,
    attempts: task.attempts,
    startedAt: task.startedAt,
    finishedAt: task.finishedAt,
    spend: task.spend,
    cost: describeCost(task.spend),
  };
}

function noteOn(state: State, task: Task): string {
  const { spec, status, stage, outcome } = task;
  if (status === "failed" || status === "skipped") return outcome ?? status;
  if (status === "completed") {
    if (spec.done) return "done before the team began";
    return isHeld(spec) && !task.landed ? "held, to land with its dependant" : (outcome?.split("\n")[0] ?? "");
  }
  if (task.skip) return `${task.skip} (once it is unblocked)`;
  const question = state.questions.values().find((each) => each.task === task.id);
  if (question) return `waiting for ${question.to === USER ? "you" : question.to} (${question.id})`;
  if (task.unfinishedDependencies > 0) {
    const waits = spec.after.map((id) => getTask(state, id)).filter((each) => !isFinished(each));
    const failed = waits.find((each) => each.status === "failed");
    return failed
      ? `will not start: ${failed.id} failed`
      : `after ${waits
          .slice(0, 5)
          .map(({ id }) => id)
          .join(", ")}`;
  }
  if (!lineOf(state, task).open && state.rest === undefined) return "waiting for the checks of the base";
  const reviewing = Object.entries(task.attempt?.reviews ?? {}).filter(([, review]) => review === "requested");
  if (stage === "gates" && reviewing.length > 0) return `in review by ${reviewing.map(([role]) => role).join(", ")}`;
  if (task.unfinishedChildren > 0)
    return `${task.children.length - task.unfinishedChildren} of ${task.children.length} tasks finished`;
  if (stage === "working" && state.rest) return "unfinished; its work is kept";
  if (stage === "working") return task.feedback ? `fixing: ${task.feedback.title}` : "working";
  if (stage === "preparing") return "waiting for a free member";
  return stage === undefined ? "" : stage === "landing" ? "checking and landing" : "in its gates";
}

function reviewName({ role, if: signals }: ReviewSpec): string {
  return signals ? `${role} if ${signals.join(" or ")}` : role;
}

function conditionOf({ when }: TaskSpec): string[] {
  return Object.entries(when ?? {}).map(([field, values]) => `only if ${field} is ${values.join(" or ")}`);
}

function gatesOf(state: State, task: Task): string[] {
  const { spec } = task;
  if (isGroup(spec)) return conditionOf(spec);
  const code = writesOf(state, task) === "code";
  const checks = (spec.checks ?? (code ? lineOf(state, task).repo.checks : [])).map(({ name }) => name);
  return [
    ...conditionOf(spec),
    ...(spec.planFirst ? ["plan approval"] : []),
    ...(spec.red ? ["new tests must fail"] : checks.length === 0 && code ? ["unchecked"] : checks),
    ...(spec.review ?? []).map(reviewName),
    ...(spec.ask ? ["your answer"] : []),
  ];
}

function outline(group: TaskSpec[]): Pick<TaskView, "steps" | "standby"> {
  const leaves = (spec: TaskSpec): TaskSpec[] => spec.tasks?.flatMap(leaves) ?? [spec];
  const tasks = group.flatMap(leaves);
  // A conditional task with no review of its own is a detour. Reviewed ones are ways to do the work itself.
  const main = tasks
    .filter(({ when, review }) => !when || review?.length)
    .map(({ role, ask, review = [] }) =>
      [role ?? (ask && "you"), ...review.map((each) => !each.if && each.role)].filter(
        (name) => typeof name === "string",
      ),
    );
  const steps = main.map((names) => names.join(" + ")).filter(Boolean);
  const named = tasks.flatMap(({ role, review = [], strategies = {} }) => [
    ...(role ? [role] : []),
    ...[...review, ...Object.values(strategies).flat()].map((each) => each.role),
  ]);
  const certain = new Set(main.flat());
  return {
    steps: steps.filter((step, index) => step !== steps[index - 1]),
    standby: [...new Set(named)].filter((role) => !certain.has(role)),
  };
}
