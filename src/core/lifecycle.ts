// The ways in which a task goes back or ends. Each leaves no job, duty or question behind.
import { withdrawOffers } from "./dispatch.ts";
import type { Rule, TaskEvent } from "./events.ts";
import { FEEDBACK } from "./feedback.ts";
import { cancelJob } from "./jobs.ts";
import { findMember, getMember, getRole, getTask, lineage, lineOf, parentOf } from "./lookup.ts";
import { deliver, notify, quoted } from "./mail.ts";
import { type Member, RUNTIME } from "./member.ts";
import { dropQuestions } from "./questions.ts";
import type { State } from "./state.ts";
import { type Feedback, isGroup, type Task } from "./task.ts";
import { interruptTurn } from "./turns.ts";

/** Shared among the results that a leader is told. An adviser's design must arrive whole. */
const RESULT_CHARACTERS = 24_000;

/** Takes the task's attempt out of its gates and the landing queue. Their late outcomes are refused. */
export function* withdraw(state: State, task: Task): Rule {
  const line = lineOf(state, task);
  const building = line.job === undefined ? undefined : state.jobs.get(line.job);
  const inBatch = line.batch?.commits.some((each) => each.task === task.id);
  if (inBatch || (building?.kind === "build" && building.tasks.includes(task.id))) {
    yield* cancelJob(line.job);
    yield { type: "BatchDropped", repo: line.repo.name, suspects: 0 };
  }
  yield* cancelJob(task.job);
  yield* withdrawOffers(state, task, "review");
  for (const name of Object.values(task.reviewers)) {
    const reviewer = getMember(state, name);
    if (reviewer.duty?.review && reviewer.duty.task === task.id) yield* relieve(state, reviewer);
  }
  yield* dropQuestions(state, (question) => question.task === task.id && question.member === undefined);
}

/** Ends the member's duty, and with it the turn and the questions that belonged to it. */
export function* relieve(state: State, member: Member, interrupt = true): Rule {
  if (!member.duty) return;
  const { task } = member.duty;
  if (interrupt) yield* interruptTurn(member, "interrupted");
  yield* dropQuestions(state, (question) => question.member === member.name && question.task === task);
  yield { type: "DutyEnded", member: member.name, task };
}

export function workerOf(state: State, task: Task): Member | undefined {
  return task.duty === "taken" && task.member !== undefined ? getMember(state, task.member) : undefined;
}

/** Returns the work to its member, or fails the task when its retries are used up. Always false, for gates to pass on. */
export function* sendBack(
  state: State,
  task: Task,
  feedback: Feedback,
  { rebase = false, owesTest }: { rebase?: boolean; owesTest?: boolean } = {},
): Rule<false> {
  const tries = state.plan.limits.retries + (task.spec.onDemand || task.spec.merge ? 1 : 0);
  if (task.spec.role === undefined || (feedback.kind === "gate" && (task.used.gate ?? 0) >= tries)) {
    yield* failTask(state, task, feedback.title, feedback);
    return false;
  }
  yield* withdraw(state, task);
  const worker = workerOf(state, task);
  // Its files are about to be replaced under it.
  if (rebase && worker) yield* interruptTurn(worker, "interrupted");
  yield { type: "TaskSentBack", task: task.id, feedback, stage: rebase || !worker ? "preparing" : "working", owesTest };
  return false;
}

type Conclusion = Omit<Extract<TaskEvent, { type: "TaskCompleted" }>, "type" | "task">;

export function* completeTask(state: State, task: Task, conclusion: Conclusion = {}): Rule {
  const worker = workerOf(state, task);
  // A turn under way is answering a message, and may finish.
  if (worker) yield* relieve(state, worker, false);
  yield { type: "TaskCompleted", task: task.id, ...conclusion };
  yield* tellLeader(state, task);
}

export function* failTask(state: State, task: Task, reason: string, feedback?: Feedback): Rule {
  yield* release(state, task);
  yield { type: "TaskFailed", task: task.id, reason, feedback };
  yield* tellLeader(state, task);
}

export function* skipTask(state: State, task: Task, reason: string): Rule {
  yield* release(state, task);
  yield { type: "TaskSkipped", task: task.id, reason };
  yield* tellLeader(state, task);
}

function* release(state: State, task: Task): Rule {
  yield* withdraw(state, task);
  yield* withdrawOffers(state, task, "work");
  const worker = workerOf(state, task);
  if (worker) yield* relieve(state, worker);
}

export function* reopenTask(state: State, task: Task, by: string, guidance: string): Rule {
  const { feedback } = task;
  for (const each of lineage(state, task).filter(({ status }) => status === "failed")) {
    const stage = isGroup(each.spec) ? "parent" : each.spec.role === undefined ? "submitted" : "preparing";
    yield { type: "TaskReopened", task: each.id, stage };
  }
  if (task.stage === "preparing") {
    yield {
      type: "TaskSentBack",
      task: task.id,
      feedback: FEEDBACK.guidance(by, guidance, feedback),
      stage: "preparing",
    };
  }
}

/** Those added since the last time that all were finished, when their leader heard of the others. */
function latestBatch(children: Task[]): Task[] {
  let [start, busyUntil] = [0, 0];
  for (const [at, { addedSeq, finishedSeq = 0 }] of children.entries()) {
    if (addedSeq > busyUntil) start = at;
    busyUntil = Math.max(busyUntil, finishedSeq);
  }
  return children.slice(start);
}

function isSquadsReport(state: State, { spec, report }: Task): boolean {
  return spec.role !== undefined && getRole(state, spec.role).leads === "squad" && report !== undefined;
}

/** A leader is woken only for a decision: a failure, a squad's report, its debate's outcome, or the end of all that it added. */
function* tellLeader(state: State, task: Task): Rule {
  const parent = parentOf(state, task);
  if (parent && isGroup(parent.spec)) return;
  const leader = parent ? parent.member : state.lead;
  if (leader === undefined || leader === task.member || findMember(state, leader)?.retired) return;
  if (isSquadsReport(state, task))
    yield* deliver(state, task.member ?? RUNTIME, [leader], task.report?.summary ?? "", { completes: task.id });
  else if (task.spec.debate && task.status === "completed" && !state.plan.tasks.some(({ id }) => id === task.id))
    yield* notify(state, leader, `Task ${task.id} is settled. It is advice:\n${quoted(task.outcome ?? "")}`);
  else if (task.status === "failed") {
    const detail = quoted(task.feedback?.detail.slice(-1500) ?? "");
    const choices = "Use retry_task with guidance, or report what is left undone. Its dependants will not start.";
    yield* notify(state, leader, `Task ${task.id} failed: ${task.outcome}.\n${detail}\n${choices}`);
  }
  if (parent?.unfinishedChildren === 0) {
    const results = latestBatch(parent.children.map((id) => getTask(state, id))).slice(-30);
    const share = Math.max(1500, RESULT_CHARACTERS / results.length);
    const lines = results.map((each) =>
      isSquadsReport(state, each) || each.spec.debate
        ? `${each.id} (${each.status})`
        : `${each.id} (${[each.status, ...gatesPassed(each)].join(", ")}):\n${quoted((each.outcome ?? each.report?.summary ?? "").slice(0, share))}`,
    );
    yield* notify(
      state,
      leader,
      `Every task that you added is finished.\n${lines.join("\n")}\nAdd more if the goal needs them. Otherwise report.`,
    );
  }
}

function gatesPassed(task: Task): string[] {
  const files = task.attempt?.snapshot?.changes.length ?? 0;
  const approvals = Object.keys(task.attempt?.reviews ?? {}).map((role) => `${role} approved`);
  return task.landed
    ? [`${files} files landed`, ...task.landed.checks.map(({ name }) => `${name} held`), ...approvals]
    : [];
}
